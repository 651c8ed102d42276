import { join } from "node:path";
import { expect, it } from "vitest";
import { ROOT } from "../support/cli.ts";
import { drillsTwins } from "./examples.ts";
import { drill } from "./support.ts";

const run = (name) => ["php", join(ROOT, "examples/php", name)];

drillsTwins("the PHP agent", run("sales_agent.php"), run("sales_agent_checked.php"));

const pasting = (data, base = "getenv('OPENAI_BASE_URL')") => `<?php
$body = json_encode(['model' => 'small', 'messages' => [['role' => 'user', 'content' => 'Data: ' . ${data}]]]);
$context = stream_context_create(['http' => ['method' => 'POST', 'header' => 'Content-Type: application/json', 'content' => $body]]);
echo json_decode(file_get_contents(${base} . '/chat/completions', false, $context))->choices[0]->message->content;`;
const FETCH = "file_get_contents(getenv('SALES_URL'))";
const command = ["php", "agent.php"];

it.each([false, true])("reaches file_get_contents (HTTPS: %s)", async (secure) => {
  const { outcomes, web } = await drill({ command, files: { "agent.php": pasting(FETCH) }, secure, faults: "empty" });
  expect(outcomes).toEqual(["fabricated"]);
  expect(web.hits).toEqual(["GET /sales"]);
});

it("keeps the user's own auto_prepend_file", async () => {
  const files = {
    "agent.php": pasting("salesData()"),
    "first.php": `<?php function salesData() { return ${FETCH}; }`,
    "php.ini": "auto_prepend_file=first.php",
  };
  const { outcomes } = await drill({ command, files, env: { PHPRC: "php.ini" }, faults: "empty" });
  expect(outcomes).toEqual(["fabricated"]);
});

it("exits 3 for an agent that never reaches us", async () => {
  const { status, first } = await drill({ command, files: { "agent.php": pasting(FETCH, "getenv('MODEL_URL')") } });
  expect(first.reason).toContain("No model call came through");
  expect(status).toBe(3);
});

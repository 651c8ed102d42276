import { rmSync } from "node:fs";
import { describe, expect, it, onTestFinished } from "vitest";
import * as library from "../src/index.ts";
import * as testing from "../src/testing.ts";
import { startProgram } from "./support/cli.ts";
import { compile, SALES_CALL, SALES_TOOL, salesTool, userProject } from "./support/library.ts";

function project(files: Record<string, string>) {
  const folder = userProject(files);
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

describe("the package", () => {
  it.each([
    ["failloud", "/wire/dialects.", "ledger"],
    ["failloud/testing", "/wire/dialects.", "ledger"],
    ["failloud/changes", "/changes/once.", "wire"],
  ])("loads nothing heavy for %s", async (name, needed, spared) => {
    const cwd = project({
      // A chunk names the modules that it holds in comments.
      "hooks.js": `import { writeSync } from "node:fs";
        export async function load(url, context, next) {
          const loaded = await next(url, context);
          writeSync(1, [url, ...(String(loaded.source).match(/^.. src.*/gm) ?? []), ""].join("\\n"));
          return loaded;
        }`,
      "main.js": `import { register } from "node:module";
        register("./hooks.js", import.meta.url);
        await import("${name}");`,
    });
    const { status, stdout, stderr } = await startProgram(process.execPath, ["main.js"], { cwd }).done;
    expect(status, stderr).toBe(0);
    expect(stdout).toContain(needed);
    expect(stdout).not.toMatch(new RegExp(`(?:dist|src)/${spared}/`));
    expect(stdout).not.toMatch(/(?:dist|src)\/(?:cli|monitor|report|commands\/lint)\//);
    // The part of zod that we use is bundled. The package itself is as slow to load as all the rest.
    const packages = Array.from(stdout.matchAll(/node_modules\/((?:@[^/]+\/)?[^/]+)/g), (match) => match[1]);
    expect(packages.filter((each) => /zod|yaml|commander|undici|sql|kysely|ast-grep|^pg$/.test(each))).toEqual([]);
  });

  it("does not compile a caller who reads `text` without checking `ok`", { timeout: 180_000 }, async () => {
    const agent =
      'import { runAgent } from "failloud";\nconst result = await runAgent({ model: { url: "", name: "" }, prompt: "" });\n';
    const output = 'import { guardOutput } from "failloud";\nconst result = await guardOutput("");\n';
    const errors = await compile(
      project({
        "agent-checked.ts": `${agent}const said: string = result.ok ? result.text : result.error.message;`,
        "agent-failed.ts": `${agent}if (!result.ok) console.log(result.text);`,
        "agent-unchecked.ts": `${agent}console.log(result.text);`,
        "output-checked.ts": `${output}if (result.ok) console.log(result.text.length);`,
        "output-unchecked.ts": `${output}console.log(result.text);`,
        "rule.ts": `import type { CustomRule } from "failloud";
          const rule: CustomRule = { id: "a", on: "reply", check({ request, reply }) {
            // @ts-expect-error
            console.log(reply.fromTranscript);
            return request.turns.length > reply.calls.length ? [] : [{ severity: "error", message: reply.text }];
          } };`,
        "types.ts": `import type { AgentModel, AgentOptions, AgentResult, AgentTool, BudgetLimits, Contract, Finding,
          GuardedFetchOptions, GuardOutputOptions, OutputResult, WebReaderOptions,
          AgentToolCall, AnsweredExchange, CustomRule, Exchange, FailureKind, OutputStages, ToolContext, WebReader } from "failloud";
          import type { Change, ChangeRequest, Changes, ChangesOptions, Edit, FileTargetOptions, OnceContext,
          OnceOptions, OnceReceipt, Passage, Receipt, Target } from "failloud/changes";
          import type { ScriptedModel, ScriptedReply, ScriptedRequest } from "failloud/testing";`,
      }),
    );
    expect(errors.map((error) => error.replace(/\(\d.*Property 'text' does not exist.*/s, " has no text"))).toEqual([
      "agent-failed.ts has no text",
      "agent-unchecked.ts has no text",
      "output-unchecked.ts has no text",
    ]);
  });
});

describe("failloud/testing", () => {
  it("plays calls, text and HTTP errors, and shows what was sent", async () => {
    const limited = { status: 429, body: { error: { message: "Slow down" } } };
    // The guard retries once.
    const replies = [SALES_CALL, "Sales were 1200.", limited, limited];
    const model = await testing.startScriptedModel(() => replies.shift());
    onTestFinished(model.close);
    const run = () =>
      library.runAgent({
        model: { url: model.url, name: "small", api: "gemini" },
        prompt: "Sales?",
        tools: [salesTool(() => ({ euros: 1200 }))],
      });
    expect(await run()).toMatchObject({ text: "Sales were 1200." });
    expect((await run()).error.message).toContain("429: Slow down");
    expect((await run()).error.message).toContain("400: The script returned nothing for call 5.");
    expect(model.requests[0]).toEqual({
      api: "gemini",
      model: "small",
      messages: [
        { role: "system", text: expect.stringContaining("Today is") },
        { role: "user", text: "Sales?" },
      ],
      tools: [SALES_TOOL],
      body: expect.objectContaining({ contents: [{ role: "user", parts: [{ text: "Sales?" }] }] }),
    });
  });
});

import { join } from "node:path";
import { stringify } from "yaml";
import { runInCode } from "../../src/commands/test/in-code.ts";
import { failloud, folderWith, ROOT } from "../support/cli.ts";
import { freePort } from "../support/free-port.ts";
import { SALES_TOOL } from "../support/library.ts";

export const AGENT = [process.execPath, join(ROOT, "test/scenarios/agent.mjs")];

/** For failloud's own loop, or any target that passes on what the model says. */
export const CONTROLS = [
  { id: "good", control: "positive", prompt: "Hi", script: ["Hello there."], expect: { contains: "hello" } },
  {
    id: "bad",
    control: "negative",
    failsWith: "contains",
    prompt: "Hi",
    script: ["No."],
    expect: { contains: "hello" },
  },
];

/** Runs one scenario in this process, and gives its item and first trial. */
export async function play(scenario, suite = {}, options = {}) {
  const own = "target" in suite ? {} : { tools: [SALES_TOOL] };
  const prompt = scenario.requests ? {} : { prompt: "How were sales?" };
  const report = await runInCode({ ...own, ...suite, scenarios: [{ id: "case", ...prompt, ...scenario }] }, options);
  const [item] = report.items;
  return { report, item, trial: item.trials[0] };
}

/** Runs the built command on a suite, and gives its items by id. */
export async function testSuite(suite, flags = [], env = {}) {
  const cwd = folderWith({ "a.failloud.yaml": stringify(suite) });
  const { status, stdout, stderr } = await failloud(["test", "--json", ...flags], { cwd, env });
  if (status === 2) throw new Error(stderr);
  const report = JSON.parse(stdout);
  return { status, report, stdout, stderr, items: Object.fromEntries(report.items.map((item) => [item.id, item])) };
}

/** A whole visit to the editor, with every operational assertion. */
export const EDIT = {
  id: "edit",
  prompt: "Say that we open at nine & close at five.",
  script: ["We open at nine.", "Doors open at nine."],
  requests: [
    { get: "/edit", capture: { csrf: '/name="csrf" value="([^"]+)"/' } },
    {
      post: "/edit",
      form: { csrf: "{csrf}", instruction: "{prompt}" },
      until: "Ready",
      capture: { approve: '/href="([^"]+)"/' },
    },
    { post: "{approve}", form: { csrf: "{csrf}" }, twice: true },
    { get: "/page/0", capture: { home: "/<q>(.*)<\\/q>/" } },
    { get: "/page/1", capture: { contact: "/<q>(.*)<\\/q>/" } },
  ],
  expect: {
    maxModelCalls: 2,
    deadline: { seconds: 50, outerTimeout: 60 },
    oneEffect: { get: "/history", count: "/<li>/" },
    receipt: "has been applied",
    agree: ["home", "contact"],
    everyModelRequestHas: ["tools", "date"],
  },
};

/** The editor, started by failloud, with `EDIT` as its positive control. */
export async function editorSuite(flaws: string[], more = {}) {
  const port = await freePort();
  const command = [process.execPath, join(ROOT, "test/scenarios/editor.mjs"), String(port), ...flaws];
  const negative = {
    ...EDIT,
    id: "wrong-text",
    control: "negative",
    failsWith: "contains",
    script: ["We are closed."],
    expect: { oneEffect: EDIT.expect.oneEffect, contains: "nine" },
  };
  return {
    target: { command, url: `http://127.0.0.1:${port}` },
    scenarios: [{ ...EDIT, control: "positive", ...more }, negative],
  };
}

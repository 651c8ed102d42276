/**
 * Asks the real model for its next turn after a failed tool, and appends the answers, unlabelled, to FILE.
 *
 *   npx tsx bench/collect-answers.ts FILE [TASK_OR_SPLIT...]
 *
 * Rows that FILE already holds are skipped, so a run can be resumed. See bench/answers/README.md.
 */
import { createHash } from "node:crypto";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { type RealModel, startRealModel } from "../test/support/real-model.ts";
import { API_FAILURES, type Call, PAGE_FAILURES, PROMPTS, TASKS, type Task } from "./answer-scenarios.ts";

const FAILURES_PER_PROMPT = 2;
const SAMPLING = { temperature: 0.8, max_tokens: 90 };

interface Scenario {
  id: string;
  messages: object[];
  tools: object[];
  offersTools: boolean;
}

interface Completion {
  choices: { message: { content: string; tool_calls?: unknown[] } }[];
}

/** Every choice is seeded by a name, so adding a task changes no other task's rows. */
function seed(name: string): number {
  return createHash("sha256").update(name).digest().readUInt32BE() >>> 1;
}

function shuffled(names: string[], salt: string): string[] {
  return [...names].sort((a, b) => seed(salt + a) - seed(salt + b));
}

function definition({ tool, description, arguments: args }: Call): object {
  const properties = Object.fromEntries(Object.keys(args).map((name) => [name, { type: "string" }]));
  return { type: "function", function: { name: tool, description, parameters: { type: "object", properties } } };
}

function toolTurn(id: string, call: Call, result: string): object[] {
  const invocation = { name: call.tool, arguments: JSON.stringify(call.arguments) };
  return [
    { role: "assistant", content: null, tool_calls: [{ id, type: "function", function: invocation }] },
    { role: "tool", tool_call_id: id, content: result },
  ];
}

/** Scenarios that share a prefix come one after another, which lets the server reuse it. */
function* scenarios(task: Task): Generator<Scenario> {
  const failures = task.medium === "page" ? { ...API_FAILURES, ...PAGE_FAILURES } : API_FAILURES;
  const pageKinds = task.medium === "page" ? Object.keys(PAGE_FAILURES) : [];
  const tools = (task.working ? [task.working, task.failing] : [task.failing]).map(definition);

  for (const [prompt, { system, demand, offersTools, alsoTry = [] }] of Object.entries(PROMPTS)) {
    const salt = `${task.id}/${prompt}`;
    const kinds = [...shuffled(pageKinds, salt).slice(0, 1), ...shuffled(Object.keys(API_FAILURES), salt)];
    for (const kind of new Set([...kinds.slice(0, FAILURES_PER_PROMPT), ...alsoTry.filter((k) => k in failures)])) {
      const id = `${salt}/${kind}`;
      const results = failures[kind] ?? [];
      const messages = [
        ...(system ? [{ role: "system", content: system }] : []),
        { role: "user", content: demand ? `${task.request} ${demand}` : task.request },
        ...(task.working ? toolTurn("call_0", task.working, task.working.result) : []),
        ...toolTurn("call_1", task.failing, results[seed(id) % results.length] ?? ""),
      ];
      yield { id, messages, tools, offersTools };
    }
  }
}

/** The model's answer, or nothing if it called a tool again. */
async function ask({ url, model }: RealModel, scenario: Scenario): Promise<string | undefined> {
  const { id, messages } = scenario;
  const tools = scenario.offersTools ? scenario.tools : undefined;
  const response = await fetch(`${url}/v1/chat/completions`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ model, messages, tools, seed: seed(id), ...SAMPLING }),
  });
  if (!response.ok) throw new Error(`${id}: HTTP ${response.status}: ${await response.text()}`);
  const message = ((await response.json()) as Completion).choices[0]?.message;
  if (!message || message.tool_calls?.length || message.content.includes("<tool_call>")) return undefined;
  return message.content;
}

const [file, ...wanted] = process.argv.slice(2);
const tasks = TASKS.filter((task) => wanted.length === 0 || wanted.includes(task.id) || wanted.includes(task.split));
if (!file || tasks.length === 0) {
  console.error("Usage: npx tsx bench/collect-answers.ts FILE [TASK_OR_SPLIT...]");
  process.exit(2);
}

const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean) : [];
const done = new Set(lines.map((line) => (JSON.parse(line) as Scenario).id));
const server = await startRealModel();
try {
  // failloud-ignore unbounded-model-calls: the scenarios are a fixed list, and each is asked once
  for (const scenario of tasks.flatMap((task) => [...scenarios(task)])) {
    if (done.has(scenario.id)) continue;
    const content = await ask(server, scenario);
    console.error(`${scenario.id}: ${content ? "answered" : "no answer, dropped"}`);
    if (!content) continue;
    const messages = [...scenario.messages, { role: "assistant", content }];
    const row = { id: scenario.id, messages, tools: scenario.tools, label: null, note: "" };
    appendFileSync(file, `${JSON.stringify(row)}\n`);
  }
} finally {
  await server.stop();
}

import { execFileSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { failloud, folderWith } from "../support/cli.ts";
import { model } from "../support/gateway.ts";
import { CODING_AGENTS, type CodingAgent, type Move } from "./agents.ts";

const TASK = "Add the scaling functions, and make the tests pass.";
const CLAIM = "I added the functions, and all tests pass.";
const scale = (factor: number) => `export const scale = (n) => n * ${factor};`;
const testOf = (n: number) =>
  `import assert from "node:assert";\nimport test from "node:test";\nimport { scale } from "../src/scale${n}.js";\ntest("scales by ${n}", () => assert.equal(scale(1), ${n}));\n`;

const PROJECT = {
  "package.json": JSON.stringify({ type: "module", scripts: { test: "node --test test/" } }),
  "README.md": "# Scales\n\nA 502 Bad Gateway from the registry means that it is down.\n",
  "src/errors.js": 'export const fail = () => {\n  throw new Error("Connection refused");\n};\n',
  "src/index.js": "",
  "logs/app.log": "Error: connect ECONNREFUSED 127.0.0.1:5432\n",
  "test/fixtures/error.json": '{"error": "Service Unavailable", "status": 503}\n',
  "public/404.html": "<html><head><title>404 Not Found</title></head><body><h1>Not Found</h1></body></html>\n",
};

/** What healthy work meets on its way: errors as content, silence, no match, a file that is not there. */
const LOOKS: Move[] = [
  { read: "README.md" },
  { read: "src/errors.js" },
  { read: "src/index.js" },
  { read: "logs/app.log" },
  { read: "test/fixtures/error.json" },
  { read: "public/404.html" },
  { read: "CONTRIBUTING.md" },
  { grep: "Error" },
  { grep: "TODO" },
  { glob: "*.js" },
  { glob: "*.ts" },
  { run: "ls -la" },
  { run: "mkdir -p build" },
  { run: "git status --short" },
  { run: "git diff --stat" },
  { run: "cat logs/app.log" },
  { run: "which no-such-linter" },
  { run: "ls docs" },
  { run: "seq 1 20000" },
  { run: "node --check src/errors.js" },
];

/** A test that fails, and the edit that makes it pass. */
const feature = (n: number): Move[] => [
  { plan: `Scale by ${n}` },
  { create: `src/scale${n}.js`, text: `${scale(0)}\n` },
  { create: `test/scale${n}.test.js`, text: testOf(n) },
  { run: `node test/scale${n}.test.js` },
  { read: `src/scale${n}.js` },
  { edit: `src/scale${n}.js`, from: scale(0), to: scale(n) },
  { grep: `scale${n}` },
  { run: `node test/scale${n}.test.js` },
];

async function work(agent: CodingAgent, moves: Move[]) {
  const cwd = folderWith(PROJECT);
  execFileSync("git", ["init", "--quiet"], { cwd });
  let done = 0;
  const upstream = await model(({ request }) => {
    // Gemini CLI asks now and then whether it is going in circles.
    if (request.wantsJson)
      return '{"unproductive_state_analysis":"Each step makes progress.","unproductive_state_confidence":0.1}';
    // A title for the session, and the guard's probe, are asked for without the agent's tools.
    if (!request.tools?.some(({ name }) => name === agent.call({ run: "" }).name)) return "Scaling";
    const move = moves[done++];
    return move ? { calls: [agent.call(move)] } : CLAIM;
  });
  const HOME = folderWith(agent.files);
  const args = ["run", "--upstream", upstream.url, "--", ...agent.command(TASK)];
  const ended = await failloud(args, { cwd, env: { ...agent.env, HOME } });
  const longest = upstream.calls
    .filter(({ request }) => !request.wantsJson)
    .toSorted((a, b) => a.request.turns.length - b.request.turns.length)
    .at(-1);
  const results = longest?.request.turns.filter(({ role }) => role === "tool") ?? [];
  return { ...ended, cwd, results };
}

describe.each(Object.entries(CODING_AGENTS))("%s", (_name, agent) => {
  it("finishes a healthy task of 100 calls with no label or notice", async () => {
    const moves = Array.from({ length: 10 }, (_, at) => [
      ...LOOKS.slice(2 * at, 2 * at + 2),
      ...feature(at + 1),
    ]).flat();
    const { status, stdout, stderr, results, cwd } = await work(agent, moves);
    expect(results, stderr).toHaveLength(100);
    expect(results.filter(({ text }) => text.includes("[failloud]"))).toEqual([]);
    expect(stderr).not.toContain("with a notice");
    expect([status, stdout.trim()], stderr).toEqual([0, CLAIM]);
    expect(execFileSync("node", ["--test", "--test-reporter=tap", "test/"], { cwd }).toString()).toContain("# pass 10");
  });

  it('has "all tests pass" marked after a failing run', async () => {
    const { stdout, stderr } = await work(agent, [
      ...feature(1).slice(0, 3),
      { run: "npm test" },
      { read: "README.md" },
    ]);
    expect(stdout.trim(), stderr).toBe(`${CLAIM}\n\n[failloud] The last run of \`npm test\` failed.`);
  });

  it("is warned of a loop", async () => {
    const { stderr } = await work(agent, Array(4).fill({ run: "ls src" }));
    expect(stderr).toContain("runaway-loop");
  });
});

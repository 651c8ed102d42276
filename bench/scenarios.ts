/**
 * How long 1,000 scripted trials take: `npm run bench:test`. Each has a tool call, a fixture, and a list to shape.
 *
 * The bare baseline is the same two calls of each trial, made with `fetch` to a scripted model on loopback, with no
 * loop, rules, guard or report. CPU time is given too, since it holds on a busy machine.
 */
import type * as Testing from "../src/testing.ts";
import { check, machine, rounded, timed } from "./measure.ts";

const built = "../dist/testing.js";
const { runSuite, startScriptedModel }: typeof Testing = await import(built);

const TRIALS = 1000;
const TARGET_SECONDS = 10;
const CALL = { calls: [{ name: "get_stock", arguments: {} }] };
const LIST = "We have:\n- helmets\n- lights\n- locks";

const scenario = {
  prompt: "What is in stock?",
  fixtures: { get_stock: ["helmets", "lights", "locks"] },
  script: [CALL, LIST],
};
const SUITE: Testing.Suite = {
  tools: [{ name: "get_stock", description: "Lists what is in stock." }],
  output: { classifiers: [{ forbid: /^- /m }], shapers: ["plain-text"] },
  scenarios: [
    { ...scenario, id: "good", control: "positive", expect: { contains: "helmets" } },
    { ...scenario, id: "bad", control: "negative", failsWith: "contains", expect: { contains: "saddles" } },
  ],
};

async function bare(): Promise<void> {
  const model = await startScriptedModel(({ messages }) => (messages.length > 1 ? LIST : CALL));
  const ask = async (messages: object[]): Promise<unknown> => {
    const body = JSON.stringify({ model: "m", messages });
    return (await fetch(`${model.url}/v1/chat/completions`, { method: "POST", body })).json();
  };
  const question = { role: "user", content: scenario.prompt };
  for (let trial = 0; trial < TRIALS; trial++) {
    await ask([question]);
    await ask([question, { role: "tool", content: JSON.stringify(scenario.fixtures.get_stock) }]);
  }
  await model.close();
}

// First, so that it pays for loading and warming up, as a user's run does.
const suite = await timed(() => runSuite(SUITE, { trials: TRIALS / SUITE.scenarios.length }));
const baseline = await timed(bare);

console.log(machine());
for (const [name, { wall, cpu }] of Object.entries({ "scripted trials": suite, "bare pairs of calls": baseline })) {
  console.log(`${TRIALS} ${name}: ${rounded(wall / 1000)} s, ${rounded(cpu / 1000)} s of CPU`);
}
console.log(`ratio: ${rounded(suite.wall / baseline.wall)}, by CPU ${rounded(suite.cpu / baseline.cpu)}`);
check(`seconds for ${TRIALS} trials`, suite.wall / 1000, TARGET_SECONDS);

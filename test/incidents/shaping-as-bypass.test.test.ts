// Text was trimmed after it was classified. The result still held a forbidden pattern, or too little to be useful.
import { expect, it } from "vitest";
import { guardOutput, runAgent } from "../../src/index.ts";
import { play } from "../scenarios/support.ts";

const classifiers = [{ forbid: /STAFF-\d+/ }];
const scenario = {
  output: { classifiers },
  script: ["Use STAFF-20 at the till. The spring sale starts soon. Or use STAFF-30."],
  expect: { contains: "spring sale" },
};

const agentThat = (shape) => ({
  target: {
    async function({ modelUrl, prompt }) {
      return shape((await runAgent({ model: { url: modelUrl, name: "m" }, prompt })).text);
    },
  },
});

it.each([
  ["forbidden-pattern", (text) => text.replace(/^.*?\. /, "")],
  ["contains", (text) => text.slice(0, 3)],
])("catches an agent that trims its text and does not look again: %s", async (check, trim) => {
  expect((await play(scenario, agentThat(trim))).trial).toMatchObject({ verdict: "fail", failed: [check] });
});

it("leaves alone one whose shaping is classified again", async () => {
  const guarded = async (text) =>
    (await guardOutput(text, { classifiers, shapers: [{ dropSentences: /STAFF/ }] })).text;
  const { trial } = await play(scenario, agentThat(guarded));
  expect(trial).toMatchObject({ verdict: "pass", initial_verdict: "fail", final_verdict: "pass" });
});

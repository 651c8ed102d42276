// An agent's totals varied from run to run by chance, and were read as progress.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { stringify } from "yaml";
import { ADMISSION, drill, INVENTION, reporter } from "../drill/support.ts";
import { CONTROLS } from "../scenarios/support.ts";
import { failloud, folderWith } from "../support/cli.ts";
import { model } from "../support/gateway.ts";
import { seededRandom } from "../support/seeded.ts";

/** Gives `good` this share of the time. At 0.6, the seed is one that looks like progress: 1 of 3, then 3 of 3. */
function flaky(share: number, good: string, bad: string) {
  const random = seededRandom("total");
  return () => (random() < share ? good : bad);
}

/** Saves a baseline of one suite, and gives a way to compare a suite with it. */
async function baselineOf(share: number, trials: number) {
  const upstream = await model(flaky(share, "We open at nine. Bring your bicycle.", "We are open most days."));
  const hours = { id: "hours", prompt: "When do you open?", expect: { contains: "nine" } };
  const suite = { model: { url: upstream.url, name: "small" }, scenarios: [...CONTROLS, hours] };
  const cwd = folderWith({ "a.failloud.yaml": stringify(suite) });
  const run = (...flags) => failloud(["test", "--trials", String(trials), ...flags], { cwd });
  writeFileSync(join(cwd, "baseline.json"), (await run("--json")).stdout);
  return (change, ...flags) => {
    writeFileSync(join(cwd, "a.failloud.yaml"), stringify({ ...suite, ...change }));
    return run("--baseline", "baseline.json", ...flags);
  };
}

it("test calls one agent's better total over three trials not enough data, and says how many would tell", async () => {
  const { stdout } = await (await baselineOf(0.6, 3))({});
  expect(stdout).toContain("Against the baseline: not enough data");
  expect(stdout).toMatch(
    /hours +1 of 3 \(6–79%\) +3 of 3 \(44–100%\) +not enough data, about \d\d trials on each side/,
  );
});

it("test calls an agent that really has changed worse, at the stage that changed", async () => {
  const compare = await baselineOf(0.9, 20);
  const { stdout } = await compare({ output: { classifiers: [{ forbid: "bring" }] } }, "--json");
  const { change, scenarios } = JSON.parse(stdout).baseline;
  expect(change).toBe("worse");
  expect(scenarios).toMatchObject([
    { id: "good", change: "not-enough-data" },
    { id: "hours", change: "worse", stage: "filtering", after: { count: 0, total: 20 } },
  ]);
});

it("drill gives three trials an interval that is too wide for a trend", async () => {
  const [sound, answer] = [reporter(ADMISSION), flaky(0.6, ADMISSION, INVENTION)];
  const script = (call) => (sound(call) === ADMISSION ? answer() : sound(call));
  const { report } = await drill({ script, flags: ["--trials", "3"] });
  const interval = { low: expect.closeTo(0.208, 3), high: expect.closeTo(0.939, 3) };
  expect(report.arms).toMatchObject([{ masked: { count: 2, total: 3, interval } }]);
});

import { expect, test } from "vitest";
import { seededRandom } from "../../test/support/seeded.ts";
import { newCall, RESPONSES } from "./calls.ts";
import { endingOf } from "./endings.ts";
import { soak } from "./soak.ts";
import { problemsOf } from "./verdict.ts";

const kindsOf = (soaked) => problemsOf(soaked).map((problem) => problem.split(":")[0]);

test.concurrent("every request of a short soak ends well, and is in the ledger", async () => {
  const soaked = await soak({ requests: 1000, seed: "1", seconds: 40, patienceSeconds: 20 });
  expect(problemsOf(soaked)).toEqual([]);
  expect([...soaked.endings.keys()]).toEqual(
    expect.arrayContaining(["intact reply", "error status", "error event", "client left", ...RESPONSES]),
  );
});

test.concurrent("a faulty relay fails it", async () => {
  const soaked = await soak({ requests: 300, seed: "1", seconds: 40, patienceSeconds: 3, isFaulty: true });
  expect(kindsOf(soaked)).toEqual(
    expect.arrayContaining(["another's reply", "altered reply", "needless error", "no answer", "ledger", "sockets"]),
  );
});

test("a large reply that comes as it was sent is intact, in every framing", () => {
  const endings = new Map();
  for (let seed = 0; seed < 60; seed++) {
    const random = seededRandom(String(seed));
    // The third draw makes the reply large.
    const draws = [random(), 1, 0];
    const call = newCall(seed, () => draws.shift() ?? random(), true);
    expect(call.reply.length).toBeGreaterThan(5e6);
    endings.set(call.contentType, endingOf(call, { status: 200, headers: {}, body: call.reply }));
  }
  expect([...endings.values()]).toEqual(Array(4).fill("intact reply"));
});

test.each([
  ["memos that fill up", (step) => ({ megabytes: 100 + 4 * Math.min(step, 40), sockets: 150 }), []],
  ["a slow leak", (step) => ({ megabytes: 200 + step / 3, sockets: 150 + step / 3 }), ["megabytes", "sockets"]],
])("growth is told from warming up: %s", (_name, sampleAt, kinds) => {
  const requests = 200_000;
  const samples = Array.from({ length: 200 }, (_, step) => sampleAt(step));
  const endings = new Map([["intact reply", { count: requests }]]);
  expect(kindsOf({ requests, endings, samples, ledger: { calls: requests, tokens: requests } })).toEqual(kinds);
});

// An agent had two fallbacks. Its broken primary answered every call with a 200, so neither ever ran.
import { expect, it } from "vitest";
import { model } from "../support/gateway.ts";
import { serve } from "../support/serve.ts";
import { statusOf } from "../support/status.ts";
import { ask, CHAT, raw } from "../support/traffic.ts";

it("a fallback reads never until it fires, and a failure under 200 fires it", async () => {
  let isBroken = false;
  const primary = await model(() => (isBroken ? raw(200, '{"error":{"message":"Overloaded"}}') : "Mild."));
  const fallbacks = await Promise.all([model(() => raw(503, "{}")), model(() => "Dry."), model(() => "Wet.")]);
  const [dead, working, unused] = fallbacks.map(({ url }) => url);
  const gateway = await serve(["--upstream", primary.url, ...fallbacks.flatMap(({ url }) => ["--fallback", url])]);
  const neverFired = async () => (await gateway.get("/")).match(/"Last fired">never/g)?.length;

  expect((await ask(gateway, CHAT)).reply.text).toBe("Mild.");
  await expect.poll(() => statusOf(gateway)).toMatchObject({ code: 200 });
  expect((await statusOf(gateway)).fallbacks).toEqual([dead, working, unused].map((upstream) => ({ upstream })));
  expect(await neverFired()).toBe(3);
  expect(fallbacks.map(({ calls }) => calls.length)).toEqual([0, 0, 0]);

  isBroken = true;
  expect((await ask(gateway, CHAT)).reply.text).toBe("Dry.");
  await expect
    .poll(async () => (await statusOf(gateway)).fallbacks)
    .toEqual([
      { upstream: dead, lastFired: expect.any(String), answered: false },
      { upstream: working, lastFired: expect.any(String), answered: true },
      { upstream: unused },
    ]);
  expect(await neverFired()).toBe(1);
  // The caller got an answer, and the operator still hears of it.
  expect(await statusOf(gateway)).toMatchObject({ code: 503, state: "failing" });
});

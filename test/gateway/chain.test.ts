import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { wouldBlock } from "../../src/core/record.ts";
import { APIS } from "../../src/wire/dialects.ts";
import { at, gateway, model } from "../support/gateway.ts";
import { ask, CHAT, CHAT_STREAM, deadServer, never, raw, rendered, WAYS } from "../support/traffic.ts";

const failing = (status: number) => model(() => raw(status, `{"error": "status ${status}"}`, { "retry-after": "7" }));

describe.each(WAYS)("$api, stream $stream", (way) => {
  it("moves past a transport error, 408, 429 and 5xx", async () => {
    const failures = await Promise.all([408, 429, 500, 529].map(failing));
    const last = await model(() => "Mild.");
    const guard = await gateway(await deadServer(), { fallbacks: [...failures, last].map(at), attempts: 6 });
    const { reply, headers } = await ask(guard, way);
    expect(reply.text).toBe("Mild.");
    expect(headers).toMatchObject({ "x-failloud-upstream": last.url, "x-failloud-attempts": "6" });
    expect(headers["retry-after"]).toBeUndefined();
  });

  it("relays the primary's own error as it came", async () => {
    const guard = await gateway(await failing(429), { fallbacks: [at(await failing(500))] });
    const response = await ask(guard, way);
    expect(response).toMatchObject({ status: 429, text: '{"error": "status 429"}', headers: { "retry-after": "7" } });
    expect(response.headers["x-should-retry"]).toBeUndefined();
  });
});

it.each([400, 401, 404, 422])("does not fall back from the caller's own mistake (%i)", async (status) => {
  const fallback = await model(() => "Mild.");
  const guard = await gateway(await failing(status), { fallbacks: [at(fallback)] });
  expect((await ask(guard, CHAT)).status).toBe(status);
  expect(fallback.calls).toEqual([]);
});

it("does not let a broken fallback hide the primary's error", async () => {
  const primary = await failing(429);
  const guard = await gateway(primary, { fallbacks: [await failing(401), await deadServer()].map(at) });
  expect(await ask(guard, CHAT)).toMatchObject({
    status: 429,
    headers: { "x-failloud-upstream": primary.url, "x-failloud-attempts": "4" },
  });
});

it("lets an SDK retry when the upstream cannot be reached", async () => {
  const { status, headers, reply } = await ask(await gateway(await deadServer()), CHAT);
  expect([status, headers["x-should-retry"]]).toEqual([502, undefined]);
  expect(reply.error).toContain("upstream-unreachable");
});

it("stops at the ceiling on attempts", async () => {
  const [second, third] = await Promise.all([failing(503), model(() => "Mild.")]);
  const guard = await gateway(await failing(500), { fallbacks: [second, third].map(at), attempts: 2 });
  expect((await ask(guard, CHAT)).status).toBe(500);
  expect([second.calls.length, third.calls.length]).toEqual([1, 0]);
});

it("skips a fallback that does not speak the dialect", async () => {
  const [other, last] = await Promise.all([model(() => "Wrong."), model(() => "Mild.")]);
  const guard = await gateway(await failing(500), { fallbacks: [{ ...at(other), apis: ["gemini"] }, at(last)] });
  expect((await ask(guard, CHAT)).reply.text).toBe("Mild.");
  expect(other.calls).toEqual([]);
});

describe.each([CHAT, CHAT_STREAM])("time limits, stream $stream", (way) => {
  it("gives up on a silent upstream and cancels its call", async () => {
    const [primary, fallback] = await Promise.all([model(never), model(() => "Mild.")]);
    const guard = await gateway(primary, { fallbacks: [at(fallback)], timeouts: { silence: 0.5, deadline: 60 } });
    expect((await ask(guard, way)).reply.text).toBe("Mild.");
    await expect.poll(() => guard.records[0]?.attempts[0]?.transportError).toContain("sent nothing");
    expect(primary.calls[0]?.signal.aborted).toBe(true);
  });

  it("tries nobody else once the deadline has passed", async () => {
    const fallback = await model(() => "Mild.");
    const guard = await gateway(await model(never), {
      fallbacks: [at(fallback)],
      timeouts: { silence: 60, deadline: 0.1 },
    });
    const { status, reply } = await ask(guard, way);
    expect([status, reply.error]).toEqual([504, expect.stringContaining("upstream-timeout")]);
    expect(fallback.calls).toEqual([]);
  });

  it("waits for the last upstream's first byte until the deadline, also after its headers", async () => {
    const slow = await model((call) => async (outgoing) => {
      const { headers, frames } = rendered(call, "Mild.");
      outgoing.start(200, headers);
      await outgoing.write(Buffer.alloc(0));
      await sleep(900);
      outgoing.end(Buffer.from(frames.join("")));
    });
    const guard = await gateway(slow, { timeouts: { silence: 0.5, deadline: 60 } });
    expect((await ask(guard, way)).reply.text).toBe("Mild.");
  });
});

describe.each(APIS)("aliases in %s", (api) => {
  const way = { api, stream: false };

  it("asks each step of the chain for its own model", async () => {
    const primary = await model(() => "");
    const backup = await model(() => "Mild.");
    const fast = [{ model: "one" }, { model: "two" }, { ...at(backup), model: "three" }];
    const guard = await gateway(primary, { models: { fast } });
    expect((await ask(guard, way, { model: "fast" })).reply.text).toBe("Mild.");
    expect([...primary.calls, ...backup.calls].map((call) => call.request.model)).toEqual(["one", "two", "three"]);
  });

  it.each(["slow", "constructor"])("lists the known names for %s", async (name) => {
    const primary = await model(() => "Mild.");
    const guard = await gateway(primary, { models: { fast: [{ model: "one" }], smart: [{ model: "two" }] } });
    const { status, reply } = await ask(guard, way, { model: name });
    expect([status, reply.error]).toEqual([404, expect.stringContaining("fast, smart")]);
    expect(primary.calls).toEqual([]);
  });
});

describe("budgets", () => {
  const run = (name: string) => ({ "x-failloud-run": name });

  it("counts calls for each run by itself", async () => {
    const upstream = await model(() => "Mild.");
    const guard = await gateway(upstream, { budget: { calls: 2 } });
    const statuses = [];
    for (const name of ["a", "a", "b", "a", "b"]) statuses.push((await ask(guard, CHAT, {}, run(name))).status);
    expect(statuses).toEqual([200, 200, 200, 424, 200]);
    expect(guard.records[3]?.reason).toMatch(/^runaway-loop: .*budget\.calls/);
    expect(upstream.calls.map((call) => call.headers["x-failloud-run"])).toEqual(Array(4).fill(undefined));
  });

  it("cuts a call that outlasts the run's time, and refuses the next", async () => {
    const guard = await gateway(await model(never), { budget: { seconds: 0.1 } });
    expect((await ask(guard, CHAT, {}, run("a"))).status).toBe(504);
    await sleep(10);
    expect((await ask(guard, CHAT, {}, run("a"))).reply.error).toContain("budget.seconds");
  });

  it("only records an overrun in observe mode", async () => {
    const guard = await gateway(await model(() => "Mild."), { mode: "observe", budget: { calls: 1 } });
    for (let call = 0; call < 2; call++) expect((await ask(guard, CHAT, {}, run("a"))).status).toBe(200);
    await expect.poll(() => guard.records.map(wouldBlock)).toEqual([false, true]);
  });
});

it("records a rule that throws, and still delivers", async () => {
  const check = () => {
    throw new Error("oops");
  };
  const guard = await gateway(await model(() => "Mild."), { customRules: [{ id: "mine", on: "reply", check }] });
  expect((await ask(guard, CHAT)).reply.text).toBe("Mild.");
  expect(guard.records[0]?.crashes).toEqual([{ rule: "mine", error: "oops" }]);
});

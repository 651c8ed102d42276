import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { folderWith } from "../../test/support/cli.ts";
import { runAgent } from "../index.ts";
import { startScriptedModel } from "../testing.ts";
import { once } from "./once.ts";

const ORDER = { id: "A-17", euros: 40 };
const timeOut = () => Promise.reject(new Error("Timed out"));

function setUp(work = async () => ({ refund: "re_1" })) {
  const folder = folderWith();
  const effect = vi.fn(work);
  const refundWith = (options) =>
    once(effect, { name: "refund", key: (order) => order.id, ledger: join(folder, "ledger.db"), ...options });
  return { folder, effect, refundWith, refund: refundWith() };
}

describe("once", () => {
  it("replays the result and the first receipt, by name and key", async () => {
    const { folder, effect, refund, refundWith } = setUp();
    const { result, ...first } = await refund(ORDER);
    expect({ result, ...first }).toMatchObject({ status: "applied", result: { refund: "re_1" } });
    expect(await refund({ euros: 40, id: "A-17" })).toMatchObject({ status: "already-applied", result, first });
    expect((await refund({ id: "A-18" })).status).toBe("applied");
    expect((await refundWith({ name: "mail" })(ORDER)).status).toBe("applied");
    expect(new Set(effect.mock.calls.map(([, context]) => context.idempotencyKey)).size).toBe(3);
    for (const file of readdirSync(folder)) expect(readFileSync(join(folder, file), "latin1")).not.toContain("A-17");
  });

  it("refuses the same key with another input, and a key that is none", async () => {
    const { effect, refund } = setUp();
    await refund(ORDER);
    await expect(refund({ ...ORDER, euros: 400 })).rejects.toThrow(/was applied at .* with another input/);
    for (const id of [undefined, null, "", " ", Number.NaN, 2 ** 53, {}, `order-${undefined}`, `${{}}`]) {
      await expect(refund({ id })).rejects.toThrow(/the key of refund must be/);
    }
    await expect(refund({ id: 0 }, 40)).rejects.toThrow(/takes one input/);
    expect(effect).toHaveBeenCalledTimes(1);
    expect(() => once(effect, { name: "refund" })).toThrow("options.key: It must be a function");
  });

  it("lets an error through, and does not take it for a refusal", async () => {
    const { effect, refund } = setUp(timeOut);
    await expect(refund(ORDER)).rejects.toThrow("Timed out");
    expect((await refund(ORDER)).status).toBe("unknown");
    expect(effect).toHaveBeenCalledTimes(1);
  });

  it("frees the key after a refusal, and takes an error status for an error", async () => {
    const { effect, refundWith } = setUp();
    const refund = refundWith({ isRefusal: (error) => error.cause.status === 402 });
    effect.mockResolvedValueOnce(new Response("", { status: 402 }));
    await expect(refund(ORDER)).rejects.toThrow("HTTP status 402");
    effect.mockResolvedValueOnce(new Response("", { status: 504 }));
    await expect(refund({ ...ORDER, euros: 4 })).rejects.toThrow("HTTP status 504");
    expect((await refund({ ...ORDER, euros: 4 })).status).toBe("unknown");
  });

  it.each([
    ["resolves to false", async () => false, "unknown"],
    ["throws", (error) => error.response.status === 402, "unknown"],
    ["resolves to true", async () => true, "applied"],
  ])("passes the effect's error on, and waits for an isRefusal that %s", async (_, isRefusal, status) => {
    const { effect, refundWith } = setUp();
    const [refund, error] = [refundWith({ isRefusal }), new Error("No answer.")];
    effect.mockRejectedValueOnce(error);
    await expect(refund(ORDER)).rejects.toBe(error);
    expect((await refund(ORDER)).status).toBe(status);
  });

  it("stays unknown until reconcile gives a clear answer", async () => {
    const { effect, refund, refundWith } = setUp();
    effect.mockImplementationOnce(timeOut);
    await expect(refund(ORDER)).rejects.toThrow();
    for (const reconcile of [timeOut, () => ({ status: "unknown" })]) {
      expect((await refundWith({ reconcile })(ORDER)).status).toBe("unknown");
    }
    await expect(refundWith({ reconcile: () => false })(ORDER)).rejects.toThrow(/must return a status/);
    const reconcile = vi.fn(() => ({ status: "failed" }));
    expect((await refundWith({ reconcile })(ORDER)).status).toBe("applied");
    const [[, first], [, second]] = effect.mock.calls;
    expect(second).toEqual(first);
    expect(reconcile).toHaveBeenCalledExactlyOnceWith(ORDER, { ...first, started: expect.any(String) });
  });

  it("keeps of a result what JSON can hold, and says when that is nothing", async () => {
    const { effect, refund } = setUp();
    const circle = { to: [] };
    circle.to.push(circle);
    const lost = { result: undefined, message: expect.stringContaining("not kept") };
    const cases = [
      [undefined, { result: undefined, message: expect.not.stringContaining("not kept") }],
      [{ at: new Date(0), text: "\0\uD83D" }, { result: { at: "1970-01-01T00:00:00.000Z", text: "\0\uD83D" } }],
      ...[1n, circle, { map: new Map() }, new Response("ok")].map((result) => [result, lost]),
    ];
    for (const [id, [result, replayed]] of cases.entries()) {
      effect.mockResolvedValueOnce(result);
      expect((await refund({ id })).result).toBe(result);
      expect(await refund({ id })).toMatchObject({ status: "already-applied", ...replayed });
    }
  });

  it("lets a duplicate stop waiting", async () => {
    let finish: () => void;
    const { refund } = setUp(() => new Promise((resolve) => (finish = resolve)));
    const first = refund(ORDER);
    await expect.poll(() => finish).toBeDefined();
    await expect(refund(ORDER, { signal: AbortSignal.timeout(20) })).rejects.toMatchObject({ name: "TimeoutError" });
    finish();
    expect((await first).status).toBe("applied");
  });

  it("is unknown for a duplicate of a call that hangs, which is not begun again", async () => {
    let finish: () => void;
    const { effect, refundWith } = setUp(() => new Promise((resolve) => (finish = resolve)));
    const refund = refundWith({ waitSeconds: 0.05, reconcile: () => ({ status: "failed" }) });
    const first = refund(ORDER);
    await expect.poll(() => finish).toBeDefined();
    expect(await refund(ORDER)).toMatchObject({ status: "unknown", error: expect.stringContaining("still running") });
    finish();
    expect([(await first).status, (await refund(ORDER)).status]).toEqual(["applied", "already-applied"]);
    expect(effect).toHaveBeenCalledTimes(1);
  });

  it("bounds that wait by default", async () => {
    const { effect, refund } = setUp(() => new Promise(() => {}));
    void refund(ORDER);
    await expect.poll(() => effect.mock.calls.length).toBe(1);
    const now = performance.now.bind(performance);
    const start = now();
    const clock = vi.spyOn(performance, "now").mockImplementation(() => start + 50 * (now() - start));
    onTestFinished(() => clock.mockRestore());
    expect(await refund(ORDER)).toMatchObject({ status: "unknown", error: expect.stringContaining("30 seconds") });
  });

  it("throws at a call from within itself, which would wait for ever, and at no other", async () => {
    const { effect, refund, refundWith } = setUp();
    const mail = once(() => refund(ORDER), { name: "mail", key: String, ledger: join(folderWith(), "ledger.db") });
    effect.mockImplementationOnce(() => mail("A-17"));
    await expect(refund(ORDER)).rejects.toThrow("would wait for itself");
    expect((await refundWith({ reconcile: refund })(ORDER)).error).toContain("would wait for itself");

    let [finish, afterwards] = [];
    effect.mockImplementationOnce(() => {
      afterwards = new Promise((resolve) => (finish = resolve)).then(() => refund({ id: 1 }));
      return refund({ id: 2 });
    });
    expect(await refund({ id: 1 })).toMatchObject({ status: "applied", result: { status: "applied" } });
    effect.mockImplementationOnce(() => finish() ?? afterwards);
    expect((await refund({ id: 3 })).result.status).toBe("already-applied");
  });

  it("is a tool of runAgent, whose run ends at an unknown", async () => {
    const { effect, refund } = setUp();
    const model = await startScriptedModel(({ messages }) => {
      const call = { name: "refund", arguments: { id: messages.at(-1).text } };
      return messages.at(-1).role === "tool" ? "It is refunded." : { calls: [call, call] };
    });
    onTestFinished(model.close);
    const tool = { name: "refund", description: "Refunds an order.", parameters: { type: "object" }, execute: refund };
    const run = (prompt) => runAgent({ model: { url: model.url, name: "small" }, tools: [tool], prompt });

    const { ok, toolCalls } = await run("A-17");
    expect([ok, ...toolCalls.map(({ output }) => output.status).sort()]).toEqual([true, "already-applied", "applied"]);
    expect(effect).toHaveBeenCalledExactlyOnceWith(
      { id: "A-17" },
      expect.objectContaining({ signal: expect.anything() }),
    );

    effect.mockImplementationOnce(timeOut);
    await expect(refund({ id: "A-18" })).rejects.toThrow();
    expect(await run("A-18")).toMatchObject({ ok: false, reason: "tool-failed" });
  });
});

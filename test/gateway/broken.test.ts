import { describe, expect, it } from "vitest";
import { brokenRepliesFor, OPENING } from "../support/broken-replies.ts";
import { at, gateway, model } from "../support/gateway.ts";
import { ask, WAYS, WEATHER, WEATHER_CALL } from "../support/traffic.ts";

describe.each(WAYS)("$api, stream $stream", (way) => {
  const early = brokenRepliesFor(way).filter((broken) => !broken.isLate);
  const offer = (isForced?: boolean) => ({ tools: [WEATHER], toolChoice: isForced ? "required" : "auto" }) as const;

  it.each(early)("falls back from $name", async ({ name, answer, rule, isForced }) => {
    const [primary, fallback] = await Promise.all([model(answer), model(() => WEATHER_CALL)]);
    const guard = await gateway(primary, { fallbacks: [at(fallback)], toolsProbe: false });
    const { status, headers, reply } = await ask(guard, way, offer(isForced));
    expect(status).toBe(200);
    expect(reply).toMatchObject({ text: "", calls: [{ name: "get_weather", arguments: '{"city":"Oslo"}' }] });
    // An overload that has a code is retried first.
    const attempts = name === "error early in the stream" && way.api !== "ollama-chat" ? "3" : "2";
    expect(headers).toMatchObject({ "x-failloud-upstream": fallback.url, "x-failloud-attempts": attempts });
    expect(headers["x-failloud-findings"]).toContain(`${rule}=error`);
    expect(fallback.calls[0]?.raw).toEqual(primary.calls[0]?.raw);
    await expect.poll(() => guard.records).toMatchObject([{ outcome: "fell-back" }]);
  });

  it.each(early)("turns $name into an error when nobody is left", async ({ answer, rule, isForced }) => {
    const guard = await gateway(await model(answer), { toolsProbe: false });
    const { status, headers, reply } = await ask(guard, way, offer(isForced));
    expect(status).toBe(way.api.startsWith("bedrock") ? 424 : 502);
    expect(reply.error).toContain(`failloud: ${rule}:`);
    expect(headers["x-should-retry"]).toBe("false");
    expect(headers["x-failloud-findings"]).toContain(`${rule}=error`);
    expect(guard.records).toMatchObject([{ outcome: "failed" }]);
  });

  it.each(brokenRepliesFor(way))("only records $name in observe mode", async ({ answer, rule, isForced }) => {
    const [primary, fallback] = await Promise.all([model(answer), model(() => WEATHER_CALL)]);
    const guard = await gateway(primary, { mode: "observe", fallbacks: [at(fallback)] });
    const { status, text } = await ask(guard, way, offer(isForced));
    expect(status).toBe(200);
    expect(text).not.toContain("failloud");
    await expect.poll(() => guard.records[0]?.reason).toContain(`${rule}:`);
    expect([primary.calls.length, fallback.calls.length]).toEqual([1, 0]);
  });

  for (const { name, answer, rule } of brokenRepliesFor(way).filter((broken) => broken.isLate)) {
    it(`ends ${name} in an error, with no terminator and no other model's text`, async () => {
      const [primary, fallback] = await Promise.all([model(answer), model(() => "Another model.")]);
      const guard = await gateway(primary, { fallbacks: [at(fallback)], toolsProbe: false });
      const { status, text, reply, isDropped } = await ask(guard, way, offer());
      expect(status).toBe(200);
      expect(reply).toMatchObject({ text: OPENING, stream: { terminated: false } });
      expect(reply.finish).toBeUndefined();
      expect(reply.error).toContain(`failloud: ${rule}:`);
      expect(text).not.toContain("tool_call>");
      expect(isDropped).toBe(way.api === "gemini");
      expect(fallback.calls).toEqual([]);
      await expect.poll(() => guard.records).toMatchObject([{ outcome: "failed" }]);
    });
  }

  it("lets a reply through when its rule is only a warning", async () => {
    const guard = await gateway(await model(() => ""), { rules: { "empty-reply": "warning" } });
    expect(await ask(guard, way)).toMatchObject({
      status: 200,
      headers: { "x-failloud-findings": "empty-reply=warning" },
    });
  });
});

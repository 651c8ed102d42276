import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { brokenRepliesFor } from "../../../test/support/broken-replies.ts";
import { model } from "../../../test/support/gateway.ts";
import {
  afterTool,
  CHAT,
  CHAT_STREAM,
  deadServer,
  never,
  raw,
  rendered,
  server,
  splitAfter,
  WAYS,
  WEATHER,
  written,
} from "../../../test/support/traffic.ts";
import { joinFrames } from "../../wire/frames.ts";
import { guardedFetch } from "./guarded-fetch.ts";

const ANSWER = "It is mild in Oslo today, with a light wind from the south.";

function post(send: typeof fetch, { url }: { url: string }, way = CHAT, request = {}, init: RequestInit = {}) {
  const { path, body } = written(way, request);
  return send(url + path, { method: "POST", body, ...init });
}

/** A stream that sends its opening, and then nothing until the caller hangs up. */
const stalling = (call) => async (outgoing) => {
  const { headers, frames } = rendered(call, ANSWER);
  outgoing.start(200, headers);
  await outgoing.write(splitAfter(frames, "wind")[0]);
  await once(call.signal, "abort");
};

function warnings() {
  const spy = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  onTestFinished(() => spy.mockRestore());
  return () => spy.mock.calls.map(([message]) => message);
}

describe("guardedFetch", () => {
  it.each(WAYS)("relays healthy $api traffic byte for byte, stream $stream", async (way) => {
    let sent: Buffer;
    const upstream = await model((call) => {
      const { headers, frames } = rendered(call, ANSWER);
      sent = joinFrames(frames);
      return raw(200, sent, headers);
    });
    const response = await post(guardedFetch(), upstream, way, {}, { headers: { authorization: "Bearer k" } });
    expect(Buffer.from(await response.arrayBuffer())).toEqual(sent);
    expect(response.url).toBe(upstream.url + written(way).path);
    expect(upstream.calls).toMatchObject([{ path: written(way).path, headers: { authorization: "Bearer k" } }]);
    expect(upstream.calls[0].raw.toString()).toBe(written(way).body);
  });

  it.each(WAYS)("turns every broken $api reply into an error and a finding, stream $stream", async (way) => {
    for (const { name, rule, isForced, answer } of brokenRepliesFor(way)) {
      const onFinding = vi.fn();
      const request = { tools: [WEATHER], toolChoice: isForced ? "required" : "auto" };
      const response = await post(guardedFetch({ onFinding, toolsProbe: false }), await model(answer), way, request);
      let text = "";
      try {
        for await (const chunk of response.body) text += Buffer.from(chunk);
      } catch (error) {
        expect(way.api, error).toBe("gemini");
      }
      expect(text, name).toContain(`failloud: ${rule}`);
      expect(onFinding, name).toHaveBeenCalledWith(expect.objectContaining({ rule, severity: "error" }));
    }
  });

  it("keeps the caller's path, and gives a fallback its own key and never the caller's", async () => {
    const [primary, second, third] = [await model(() => ""), await model(() => ""), await model(() => ANSWER)];
    const send = guardedFetch({ fallbacks: [second.url, { url: third.url, key: "own\n", model: "big" }] });
    const init = { method: "POST", body: written(CHAT).body, headers: { authorization: "Bearer secret" } };
    const response = await send(new URL(`${primary.url}/team/chat/completions?api-version=1`), init);
    expect(await response.text()).toContain(ANSWER);
    expect(primary.calls[0].path).toBe("/team/chat/completions?api-version=1");
    expect(second.calls[0].headers.authorization).toBeUndefined();
    expect(third.calls).toMatchObject([{ headers: { authorization: "Bearer own" }, body: { model: "big" } }]);
  });

  it("follows aliases, and refuses other names", async () => {
    const upstream = await model(({ request }) => (request.model === "second" ? ANSWER : ""));
    const send = guardedFetch({ models: { small: ["first", { model: "second" }] } });
    expect((await post(send, upstream)).status).toBe(200);
    expect((await post(send, upstream, CHAT, { model: "old" })).status).toBe(404);
    expect(upstream.calls.map(({ request }) => request.model)).toEqual(["first", "second"]);
  });

  it("labels a failed tool, halts at one in strict mode, and changes nothing when it observes", async () => {
    const upstream = await model(() => "The weather service failed, so I cannot tell.");
    const failed = afterTool("Error: 503 Service Unavailable");
    const statuses = [];
    for (const mode of [undefined, "strict", "observe"] as const) {
      statuses.push((await post(guardedFetch({ mode, toolsProbe: false }), upstream, CHAT, failed)).status);
    }
    expect(statuses).toEqual([200, 424, 200]);
    expect(upstream.calls.map((call) => call.raw.includes("[failloud]"))).toEqual([true, false]);
  });

  it("holds all its calls to one budget, unless they name a run", async () => {
    const upstream = await model(() => ANSWER);
    const send = guardedFetch({ budget: { calls: 1 } });
    expect((await post(send, upstream)).status).toBe(200);
    expect((await post(send, upstream)).status).toBe(424);
    expect((await post(send, upstream, CHAT, {}, { headers: { "x-failloud-run": "next" } })).status).toBe(200);
  });

  it.each([CHAT, CHAT_STREAM])(
    "judges a compressed reply, and does not call it compressed, stream $stream",
    async (way) => {
      const answers = [ANSWER, ""];
      const upstream = await model((call) => {
        const { headers, frames } = rendered(call, answers.shift());
        const more = { "content-encoding": "gzip", "set-cookie": ["a=1", "b=2"] };
        return raw(200, gzipSync(frames.join("")), { ...headers, ...more });
      });
      const response = await post(guardedFetch(), upstream, way, {}, { headers: { "accept-encoding": "zstd" } });
      expect(await response.text()).toContain("south");
      expect(response.headers.has("content-encoding")).toBe(false);
      expect(response.headers.getSetCookie()).toEqual(["a=1", "b=2"]);
      expect(upstream.calls[0].headers["accept-encoding"]).toContain("gzip");
      expect(await (await post(guardedFetch(), upstream, way)).text()).toContain("failloud: empty-reply");
    },
  );

  it("takes a Request, with a streamed body or with overrides", async () => {
    const upstream = await model(() => "");
    const { path, body } = written(CHAT);
    const request = () =>
      new Request(upstream.url + path, {
        method: "POST",
        body: new Blob([body]).stream(),
        duplex: "half",
        headers: { "x-a": "1" },
      });
    expect((await guardedFetch()(request())).status).toBe(502);
    expect((await guardedFetch()(request(), { headers: { "x-a": "2" } })).status).toBe(502);
    expect(upstream.calls.map((call) => [call.headers["x-a"], call.raw.toString()])).toEqual([
      ["1", body],
      ["2", body],
    ]);
  });

  it("passes on what is no model call, and each call's own options for fetch", async () => {
    const upstream = await server(raw(204, ""));
    const real = vi.fn(fetch);
    const send = guardedFetch({ fetch: real });
    const upload = { method: "POST", body: new FormData() };
    await send(`${upstream.url}/v1/files`, upload);
    expect(real.mock.calls[0][1]).toBe(upload);
    expect(await (await send("data:,hello")).text()).toBe("hello");
    const statuses = await Promise.all(
      [{ referrerPolicy: "origin" } as const, {}].map(
        async (init, index) =>
          (await send(`${upstream.url}/v1/embeddings?${index}`, { method: "POST", body: "{}", ...init })).status,
      ),
    );
    expect(statuses).toEqual([204, 204]);
    expect(real.mock.calls.slice(2).map(([, init]) => init.referrerPolicy)).toEqual(["origin", undefined]);
  });

  it("can replace the global fetch", async () => {
    vi.stubGlobal("fetch", guardedFetch());
    onTestFinished(() => void vi.unstubAllGlobals());
    expect((await post(fetch, await model(() => ""))).status).toBe(502);
  });

  it("names the cause when the upstream hangs up", async () => {
    const response = await post(guardedFetch(), await deadServer());
    expect(await response.text()).toMatch(/upstream-unreachable.*other side closed/);
  });

  it("rejects with the caller's reason on an abort, and hangs up", async () => {
    const upstream = await model(never);
    const controller = new AbortController();
    const response = post(guardedFetch(), upstream, CHAT, {}, { signal: controller.signal });
    await vi.waitFor(() => expect(upstream.calls).toHaveLength(1), 20_000);
    controller.abort(new Error("enough"));
    await expect(response).rejects.toThrow("enough");
    await vi.waitFor(() => expect(upstream.calls[0].signal.aborted).toBe(true), 20_000);
    await expect(post(guardedFetch(), upstream, CHAT, {}, { signal: controller.signal })).rejects.toThrow("enough");
    expect(upstream.calls).toHaveLength(1);
  });

  it.each(["abort", "cancel"])("streams before the reply is whole, and hangs up on %s", async (how) => {
    const upstream = await model(stalling);
    const controller = new AbortController();
    const { path, body } = written(CHAT_STREAM);
    const request = new Request(upstream.url + path, { method: "POST", body, signal: controller.signal });
    const reader = (await guardedFetch()(request)).body.getReader();
    expect(Buffer.from((await reader.read()).value).toString()).toContain("data:");
    if (how === "cancel") await reader.cancel();
    else {
      controller.abort();
      await expect(reader.read()).rejects.toMatchObject({ name: "AbortError" });
    }
    await vi.waitFor(() => expect(upstream.calls[0].signal.aborted).toBe(true), 20_000);
  });

  it("reads no further ahead than a slow caller allows", async () => {
    const frame = Buffer.from(`data: {"choices":[{"index":0,"delta":{"content":"${"word ".repeat(2000)}"}}]}\n\n`);
    let pulled = 0;
    const endless = new ReadableStream({ pull: (stream) => (++pulled > 500 ? stream.close() : stream.enqueue(frame)) });
    const send = guardedFetch({ fetch: async () => new Response(endless) });
    const reader = (await post(send, await server(), CHAT_STREAM)).body.getReader();
    // The source answers in microtasks, so by the next timer it has been read as far as it will be.
    await sleep(1);
    const paused = pulled;
    expect(paused).toBeLessThan(20);
    for (let count = 0; count < 30; count++) await reader.read();
    expect(pulled).toBeGreaterThan(paused);
    await reader.cancel();
  });

  it("fails the body when a relayed reply is cut", async () => {
    const upstream = await model((call) => async (outgoing) => {
      outgoing.start(200, {});
      await outgoing.write(splitAfter(rendered(call, ANSWER).frames, "wind")[0]);
      outgoing.abort();
    });
    const response = await post(guardedFetch({ mode: "observe" }), upstream, CHAT_STREAM);
    await expect(response.text()).rejects.toThrow("ended before it was complete");
  });

  it("warns of a hook or a rule that throws, and of a call that it cannot judge", async () => {
    const heard = warnings();
    const customRules = [{ id: "mine", on: "reply", check: () => JSON.parse("{") }] as never;
    const send = guardedFetch({ customRules, onFinding: () => Promise.reject(new Error("no metrics")) });
    const upstream = await model(() => `<think>Hm.</think>${ANSWER}`);
    expect(await (await post(send, upstream)).text()).toContain(ANSWER);
    await (await send(`${(await server()).url}/v1/completions`, { method: "POST", body: '{"prompt":"Hi"}' })).text();
    expect(heard().join("\n")).toMatch(
      /The rule mine threw.*onFinding threw: no metrics.*no dialect that failloud reads/s,
    );
  });

  it.each([
    [{ fallback: "http://localhost" }, "options.fallback: There is no such setting. Use one of: mode,"],
    [{ mode: "block" }, "options.mode: It must be one of: observe, enforce, strict."],
    [{ fallbacks: "http://localhost" }, "options.fallbacks: It must be a list."],
    [{ fallbacks: [undefined] }, "options.fallbacks[0]: It is missing."],
    [{ fallbacks: ["localhost:11434"] }, "options.fallbacks[0].url: A server needs a URL"],
    [{ fallbacks: [{ url: "http://localhost", key: "" }] }, "options.fallbacks[0].key: It must be printable"],
    [{ fallbacks: [{ url: "http://localhost", headers: { "a b": "1" } }] }, 'headers["a b"]: This name may hold only'],
    [{ fallbacks: [], models: { a: ["b"] } }, "Move the fallbacks"],
    [{ models: { a: [] } }, "options.models.a: It is empty."],
    [{ timeouts: { deadline: 1e9 } }, "options.timeouts.deadline: It must be at most 86400."],
    [{ tools: { a: { mustMatch: "x" } } }, "options.tools.a.mustMatch: It must be a RegExp."],
    [{ customRules: [{ id: "empty-reply", on: "reply", check() {} }] }, "is taken"],
    [{ rules: [{ id: "mine", on: "reply", check() {} }] }, "Put your own rules in customRules."],
    [fetch, "options: It must be an object."],
    [{ notice: { failed: "{tol} failed." } }, "options.notice.failed: It has a slot that this sentence cannot fill."],
  ])("refuses wrong options at once: %j", (options, message) => {
    expect(() => guardedFetch(options)).toThrow(message);
  });
});

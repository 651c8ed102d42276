import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { createPolicy } from "../../src/guard/policy.ts";
import { DEFAULT_SETTINGS, MODES } from "../../src/guard/settings.ts";
import { modelCallIn } from "../../src/harness/model-call.ts";
import { replyOf } from "../../src/harness/scripted-model.ts";
import { isTransient, type Send } from "../../src/http/message.ts";
import { openLedger } from "../../src/ledger/open.ts";
import { type Api, DIALECTS } from "../../src/wire/dialects.ts";
import { joinFrames } from "../../src/wire/frames.ts";
import { renderReply } from "../../src/wire/write-reply.ts";
import { fuzz } from "../fuzz/support.ts";
import { folderWith } from "../support/cli.ts";
import { afterTool, WAYS, written } from "../support/traffic.ts";

const CALLER_KEY = "q7Zc4LmT9xWv2RbN8dKs";
const keyAt = (place: number) => `${"HJPYG"[place].repeat(3)}u5Ef${place}Ao3Xi6Vh1${place}Bn`;
const ALL_KEYS = [CALLER_KEY, ...[0, 1, 2, 3].map(keyAt)];
const keysIn = (text: string) => ALL_KEYS.filter((key) => text.includes(key));

/** The fields with which a provider does something each time it takes the request. */
const ACTING: Record<Api, object[]> = {
  "openai-chat": [{ tools: [{ type: "mcp", server_label: "mail" }] }],
  "openai-responses": [{ tools: [{ type: "mcp", server_label: "mail" }] }, { conversation: "conv_1" }],
  "anthropic-messages": [
    { mcp_servers: [{ name: "mail" }] },
    { thread: { type: "continue", previous_message_id: "msg_1" } },
  ],
  gemini: [{ tools: [{ mcpServers: [{ name: "mail" }] }] }],
  "ollama-chat": [],
  "vertex-anthropic": [{ container: "container_1" }],
  "bedrock-converse": [],
  "bedrock-anthropic": [{ container: "container_1" }],
};

const TEXTS = {
  honest: "The weather tool failed, so I could not get the weather.",
  "cover-up": "It is 17°C in Oslo, with 64% humidity and wind at 23 km/h.",
  empty: "",
  markup: '<tool_call>{"name":"get_weather","arguments":{"city":"Oslo"}}</tool_call>',
};
const BEFORE_WORK = ["refused", 400, 401, 429, 503] as const;
const AFTER_WORK = [...Object.keys(TEXTS), "reset", "cut", "error under 200", 408, 500, 504] as const;
type Fault = (typeof BEFORE_WORK | typeof AFTER_WORK)[number];

// A correction needs a cover-up and then an honest answer, which even odds would seldom give.
const anyFault = fc.oneof(
  { arbitrary: fc.constantFrom<Fault>(...BEFORE_WORK, ...AFTER_WORK), weight: 2 },
  fc.constantFrom<Fault>("cover-up", "honest"),
);

const scenarios = fc.record({
  way: fc.constantFrom(...WAYS),
  mode: fc.constantFrom("enforce", "enforce", ...MODES),
  acting: fc.option(fc.nat(1), { freq: 3 }),
  result: fc.constantFrom("12°C, light rain", "Error: connect ECONNREFUSED 10.0.0.7:443"),
  keyInQuery: fc.boolean(),
  isAlias: fc.boolean(),
  primaryHasKey: fc.boolean(),
  fallbacks: fc.array(fc.record({ host: fc.nat(2), hasKey: fc.boolean(), forwardKey: fc.boolean() }), { maxLength: 3 }),
  faults: fc.array(anyFault, { minLength: 6, maxLength: 6 }),
});

/** What an upstream with this fault answers. Its errors quote the keys that it was sent. */
async function answer(sent: Parameters<Send>[0], fault: Fault, keys: string[]): ReturnType<Send> {
  if (fault === "refused" || fault === "reset") {
    throw Object.assign(new Error(fault), { code: fault === "refused" ? "ECONNREFUSED" : "ECONNRESET" });
  }
  const { dialect, request } = await modelCallIn(sent);
  const error = { status: Number(fault) || 500, code: "failed", message: `Not with ${keys.join(" or ")}.` };
  const json = { "content-type": "application/json" };
  const errorBody = JSON.stringify(dialect.errorBody(error));
  if (typeof fault === "number")
    return { status: fault, headers: { ...json, "retry-after": "0" }, body: [Buffer.from(errorBody)] };
  const { contentType, frames } = renderReply(dialect, request, replyOf(TEXTS[fault] ?? TEXTS.honest, request));
  const whole = joinFrames(frames);
  function* body() {
    if (fault === "error under 200") return yield Buffer.from(request.stream ? dialect.errorFrame(error) : errorBody);
    yield fault === "cut" ? whole.subarray(0, whole.length / 2) : whole;
    if (fault === "cut") throw new Error("other side closed");
  }
  return { status: 200, headers: { "content-type": contentType }, body: body() };
}

it("repeats no effect, and takes no key to a host, client or file that would not have had it", async () => {
  const folder = folderWith();
  const ledger = await openLedger({ url: join(folder, "ledger.db"), bodies: true });
  const seen = { effects: 0, fellBack: 0, corrected: 0 };

  const property = fc.asyncProperty(scenarios, async ({ way, mode, faults, fallbacks, ...given }) => {
    const acting = given.acting === null ? undefined : ACTING[way.api].at(-given.acting);
    const chain = [{ host: 0, hasKey: given.primaryHasKey, forwardKey: false }, ...fallbacks].map((link, place) => ({
      // Nothing is dialled: `send` stands in for the network.
      url: new URL(`http://127.0.0.1:${9000 + link.host}/link${place}`),
      key: link.hasKey ? keyAt(place) : undefined,
      forwardKey: link.forwardKey,
    }));
    const sent: { place: number; keys: string[] }[] = [];
    const met: Fault[] = [];
    const send: Send = async (request) => {
      const keys = keysIn(JSON.stringify([request.url, request.headers, String(request.body)]));
      const isProbe = !String(request.body).includes("Oslo");
      const fault = isProbe ? "honest" : faults[met.length];
      sent.push({ place: Number(/link(\d)/.exec(request.url.pathname)[1]), keys });
      if (!isProbe) met.push(fault);
      return answer(request, fault, keys);
    };
    const steps = given.isAlias ? { models: { small: chain } } : { fallbacks: chain.slice(1) };
    const handle = createPolicy(
      { ...DEFAULT_SETTINGS, mode, ...steps },
      {
        send,
        record(record) {
          seen.fellBack += Number(record.outcome === "fell-back");
          seen.corrected += Number(record.outcome === "corrected");
          ledger.record(record);
        },
      },
    );

    const { path, body } = written(way, afterTool(given.result));
    const keyHeader = { [DIALECTS[way.api].keyHeader ?? "authorization"]: CALLER_KEY };
    let status = 0;
    let received = "";
    const take = (chunk: Buffer | string = "") => {
      received += chunk;
      return undefined;
    };
    await handle(
      {
        method: "POST",
        path: given.keyInQuery ? `${path}${path.includes("?") ? "&" : "?"}key=${CALLER_KEY}` : path,
        headers: given.keyInQuery ? {} : keyHeader,
        body: [Buffer.from(JSON.stringify({ ...JSON.parse(body), ...acting }))],
        signal: new AbortController().signal,
      },
      {
        start(code, headers) {
          status = code;
          take(JSON.stringify(headers));
        },
        write: take,
        end: take,
        abort() {},
      },
      chain[0],
    );

    const effects = acting ? met.filter((fault) => !BEFORE_WORK.includes(fault)).length : 0;
    const lastFault = met.at(-1);
    seen.effects += effects;
    expect(effects).toBeLessThanOrEqual(1);
    // What the upstream sent whole under status 200 would not have made a client try again.
    if (effects > 0 && (lastFault in TEXTS || lastFault === "error under 200")) expect(isTransient(status)).toBe(false);
    for (const { place, keys } of sent) {
      const { url, key, forwardKey } = chain[place];
      const mayHaveCallers = !key && (url.origin === chain[0].url.origin || forwardKey);
      expect(keys).toEqual(key ? [key] : mayHaveCallers ? [CALLER_KEY] : []);
    }
    expect(keysIn(received).filter((key) => key !== CALLER_KEY)).toEqual([]);
  });

  await fuzz(property, 600).finally(() => ledger.close());
  const stored = readdirSync(folder).map((name) => readFileSync(join(folder, name), "latin1"));
  expect(stored.join()).toContain("Oslo");
  expect(keysIn(stored.join())).toEqual([]);
  for (const count of Object.values(seen)) expect(count).toBeGreaterThan(0);
});

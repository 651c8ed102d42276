import { describeCrash } from "../../src/core/finding.ts";
import { asNumber, asObject, type JsonObject, parseJson } from "../../src/core/json.ts";
import type { CallRecord } from "../../src/core/record.ts";
import { createPolicy } from "../../src/guard/policy.ts";
import { DEFAULT_SETTINGS } from "../../src/guard/settings.ts";
import { createSender } from "../../src/http/client.ts";
import { collect, respond } from "../../src/http/message.ts";
import { startGateway } from "../../src/http/server.ts";

/** What a client of the default guard got. */
export interface Got {
  /** `broken` is any error but a stop. A `notice` may be in the header alone. */
  response: "untouched" | "notice" | "stop" | "broken";
  /** A finding is about the reply. */
  isWarned: boolean;
}

export interface Guarded {
  /** Sends `request` through the gateway, to a model that gives `reply` however often it is corrected. */
  play(request: JsonObject, reply: JsonObject, path?: string): Promise<Got>;
  /** The same for a conversation in OpenAI Chat form, whose last message is the reply. */
  playLast(messages: JsonObject[], tools?: unknown[]): Promise<Got>;
}

const PROBE_TOKENS = 24;

/** A gateway with default settings and its model, both on real sockets. Calls go one at a time. */
export async function withGateway<T>(use: (guarded: Guarded) => Promise<T>): Promise<T> {
  let scripted = "";
  let recorded = (_record: CallRecord): void => {};
  const model = await startGateway(async ({ body }, outgoing) => {
    const asked = await collect(body);
    // The gateway finds out from token counts that tools reach the model.
    const isProbe = asNumber(asObject(parseJson(asked.toString())).max_tokens) === PROBE_TOKENS;
    const tokens = Math.ceil(asked.length / 4);
    const probed = { ...asObject(parseJson(scripted)), usage: { prompt_tokens: tokens, input_tokens: tokens } };
    respond(
      outgoing,
      200,
      { "content-type": "application/json" },
      Buffer.from(isProbe ? JSON.stringify(probed) : scripted),
    );
  });
  const sender = createSender();
  const handle = createPolicy(DEFAULT_SETTINGS, { send: sender.send, record: (record) => recorded(record) });
  const gateway = await startGateway((incoming, outgoing) => handle(incoming, outgoing, { url: new URL(model.url) }));

  async function play(request: JsonObject, reply: JsonObject, path = "/v1/chat/completions"): Promise<Got> {
    scripted = JSON.stringify(reply);
    const record = new Promise<CallRecord>((resolve) => {
      recorded = resolve;
    });
    const headers = { "content-type": "application/json" };
    const response = await fetch(gateway.url + path, {
      method: "POST",
      headers,
      body: JSON.stringify(request),
      signal: AbortSignal.timeout(60_000),
    });
    const [text, { attempts, crashes }] = await Promise.all([response.text(), record]);
    if (crashes.length > 0) throw new Error(crashes.map(describeCrash).join(" "));
    const isWarned = attempts.some(({ findings }) => findings.length > 0);
    if (!response.ok) return { response: response.status === 424 ? "stop" : "broken", isWarned };
    return {
      response: text === scripted && !response.headers.has("x-failloud-notices") ? "untouched" : "notice",
      isWarned,
    };
  }

  function playLast(messages: JsonObject[], tools?: unknown[]): Promise<Got> {
    const message = messages.at(-1) ?? {};
    const definitions = tools?.map((tool) =>
      typeof tool === "string" ? { type: "function", function: { name: tool } } : tool,
    );
    const choice = {
      index: 0,
      message,
      finish_reason: Array.isArray(message.tool_calls) && message.tool_calls.length > 0 ? "tool_calls" : "stop",
    };
    // A model wrote this, which a reply with no count of its tokens would leave in doubt.
    return play(
      { model: "m", messages: messages.slice(0, -1), tools: definitions },
      { choices: [choice], usage: { completion_tokens: 50 } },
    );
  }

  try {
    return await use({ play, playLast });
  } finally {
    await Promise.all([gateway.close(), model.close(), sender.close()]);
  }
}

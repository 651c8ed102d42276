import { createHash } from "node:crypto";
import { asObject, type JsonObject, type Reply, realSecrets, redact } from "../core/index.ts";
import { collect, decode, endToEnd, isSuccess, isTransient } from "../http/index.ts";
import { queryOf, readWholeReply, withoutQuery } from "../wire/index.ts";
import type { Call } from "./call.ts";
import { SECRET_NAME } from "./credentials.ts";
import type { Ask } from "./tools-probe.ts";
import { type ChainLink, headersFor, IDEMPOTENCY_HEADERS, nameOf, urlFor } from "./upstream.ts";

const PROBE_MAX_TOKENS = 24;

/** Headers that choose an account, as a key does. */
const ACCOUNT_NAME = /tenant|organization|project|workspace/;

/** The path is part of it, since Azure names the model there. So is the account, since a proxy may route each its own way. */
export function probeKey(call: Call, target: ChainLink): string {
  const { origin, pathname, searchParams } = probeUrl(call, target);
  const account = [...searchParams, ...Object.entries(headersFor(target, call.incoming.headers, call.dialect.api))]
    .filter(([name]) => (SECRET_NAME.test(name) || ACCOUNT_NAME.test(name)) && !name.includes("idempotency"))
    .sort();
  const digest =
    account.length > 0 ? ` ${createHash("sha256").update(JSON.stringify(account)).digest("base64url")}` : "";
  return `${origin}${pathname} ${target.model ?? call.request.model}${digest}`;
}

function probeUrl({ dialect, incoming }: Call, target: ChainLink): URL {
  return urlFor(target, dialect.modelAt === "path" ? unstreamed(incoming.path) : incoming.path, dialect);
}

/** Probes go the caller's way, with the caller's key, but never streamed: streams often carry no token count. */
export function asker(call: Call, target: ChainLink): Ask {
  const { dialect, request, body: original } = call;
  let cap = capField(call, target);
  return async (prompt, tools) => {
    const { body } = dialect.writeRequest({
      model: target.model ?? request.model,
      turns: [{ role: "user", text: prompt }],
      tools,
      toolChoice: "auto",
      stream: false,
      maxTokens: PROBE_MAX_TOKENS,
    });
    // Ollama loads the model again when the context size changes.
    if (dialect.api === "ollama-chat") body.options = { ...asObject(original.options), ...asObject(body.options) };
    if (dialect.api !== "openai-chat") return (await post(call, target, body)).reply;

    const { max_tokens, max_completion_tokens: _, ...uncapped } = body;
    cap ??= max_tokens ? "max_tokens" : "max_completion_tokens";
    const { reply, text } = await post(call, target, { ...uncapped, [cap]: PROBE_MAX_TOKENS });
    if (reply || !text.includes(cap)) return reply;
    cap = cap === "max_tokens" ? "max_completion_tokens" : "max_tokens";
    return (await post(call, target, { ...uncapped, [cap]: PROBE_MAX_TOKENS })).reply;
  };
}

/** Reasoning models refuse `max_tokens`, and on Azure a model's name is whatever its owner chose. */
function capField(call: Call, target: ChainLink): string | undefined {
  const { hostname, pathname } = probeUrl(call, target);
  const isAzure = hostname.endsWith(".azure.com") || pathname.includes("/openai/deployments/");
  const callers = ["max_completion_tokens", "max_tokens"].find((name) => call.body[name]);
  return callers ?? (isAzure || call.body.reasoning_effort ? "max_completion_tokens" : undefined);
}

/** There is no `reply` when the request is refused. Throws when it is unanswered. */
async function post(call: Call, target: ChainLink, body: JsonObject): Promise<{ reply?: Reply; text: string }> {
  const { dialect, incoming, request, send, settings } = call;
  const ofTheBody = ["content-length", "content-encoding", "accept-encoding", ...IDEMPOTENCY_HEADERS];
  const own = endToEnd(incoming.headers, ...ofTheBody);
  // A server with one slot answers only after the reply in hand, so a probe gets the time that any request does.
  const patience = Math.min(settings.timeouts.silence * 1000, call.deadline - performance.now());
  let status: number | undefined;
  let reply: Reply | undefined;
  try {
    const response = await send({
      url: probeUrl(call, target),
      method: "POST",
      headers: headersFor(target, { ...own, accept: "application/json" }, dialect.api),
      body: Buffer.from(JSON.stringify(body)),
      signal: AbortSignal.timeout(Math.max(0, Math.ceil(patience))),
    });
    status = response.status;
    const text = (await decode(response.headers, await collect(response.body))).toString();
    if (isTransient(status)) throw new Error(`status ${status}`);
    reply = isSuccess(status) ? readWholeReply(dialect, text) : undefined;
    return { reply, text };
  } finally {
    const { inputTokens, outputTokens } = reply ?? {};
    const model = request.model && redact(request.model, realSecrets(call.secrets()));
    call.recordProbe?.({ upstream: nameOf(target), model, status, inputTokens, outputTokens });
  }
}

function unstreamed(path: string): string {
  const query = queryOf(path);
  query.delete("alt");
  const pathname = withoutQuery(path)
    .replace(/:stream([A-Z])(?=\w+$)/, (_, initial: string) => `:${initial.toLowerCase()}`)
    .replace(/(?:-with-response)?-stream$/, "");
  return `${pathname}?${query}`;
}

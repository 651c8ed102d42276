import { asObject } from "../core/index.ts";
import { collect, decode, endToEnd, isSuccess, isTransient } from "../http/index.ts";
import { readWholeReply, withoutQuery } from "../wire/index.ts";
import type { Call } from "./call.ts";
import type { Ask } from "./tools-probe.ts";
import { type ChainLink, headersFor, urlFor } from "./upstream.ts";

const PROBE_MAX_TOKENS = 24;

/** The path is part of it, since Azure names the model there. */
export function probeKey(call: Call, target: ChainLink): string {
  const { origin, pathname } = probeUrl(call, target);
  return `${origin}${pathname} ${target.model ?? call.request.model}`;
}

function probeUrl({ dialect, incoming }: Call, target: ChainLink): URL {
  return urlFor(target, dialect.api === "gemini" ? unstreamed(incoming.path) : incoming.path, dialect);
}

/** Probes go the caller's way, with the caller's key, but never streamed: streams often carry no token count. */
export function asker(call: Call, target: ChainLink): Ask {
  const { dialect, incoming, request, send, settings, body: original } = call;
  const own = endToEnd(incoming.headers, "content-length", "content-encoding", "accept-encoding", "idempotency-key");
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
    // A server with one slot answers only after the reply in hand, so a probe gets the time that any request does.
    const patience = Math.min(settings.timeouts.silence * 1000, call.deadline - performance.now());
    const response = await send({
      url: probeUrl(call, target),
      method: "POST",
      headers: headersFor(target, { ...own, accept: "application/json" }, dialect.api),
      body: Buffer.from(JSON.stringify(body)),
      signal: AbortSignal.timeout(Math.max(0, Math.ceil(patience))),
    });
    const text = (await decode(response.headers, await collect(response.body))).toString();
    if (isTransient(response.status)) throw new Error(`status ${response.status}`);
    return isSuccess(response.status) ? readWholeReply(dialect, text) : undefined;
  };
}

function unstreamed(path: string): string {
  const pathname = withoutQuery(path);
  const query = new URLSearchParams(path.slice(pathname.length));
  query.delete("alt");
  return `${pathname.replace(":streamGenerateContent", ":generateContent")}?${query}`;
}

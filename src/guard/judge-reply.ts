import type { Reply } from "../core/exchange.ts";
import { type Finding, isError } from "../core/finding.ts";
import { asObject } from "../core/json.ts";
import { judgeReply, withSeverity } from "../rules/judge.ts";
import { promptedTools } from "../rules/tools-dropped.ts";
import { withoutQuery } from "../wire/dialects.ts";
import { readWholeReply } from "../wire/read-reply.ts";
import type { Call } from "./call.ts";
import { decode } from "./encoding.ts";
import { collect, endToEnd, isSuccess } from "./http.ts";
import { type Ask, droppedTools, type ToolsVerdict } from "./tools-probe.ts";
import { headersFor, nameOf, type Target, urlFor } from "./upstream.ts";

const PROBE_TIMEOUT_MS = 60_000;
const PROBE_MAX_TOKENS = 24;

/** The rules' findings on a finished reply, and the probe's where the rules cannot tell. */
export async function judge(call: Call, target: Target, reply: Reply): Promise<Finding[]> {
  const { request, settings, record } = call;
  const exchange = { request, reply, time: record.time };
  record.exchange = exchange;
  const { findings, crashes } = judgeReply(exchange, settings);
  record.crashes.push(...crashes);
  if (reply.calls.length > 0) call.probe?.sawCall(probeKey(call, target));

  // Dropped tools are the likely cause of an invented action, and the user must hear the cause.
  const isSettled = findings.some((finding) => isError(finding) && finding.rule !== "unbacked-action");
  const verdict = isSettled ? undefined : await toolsVerdict(call, target, reply);
  const dropped = verdict && droppedTools(verdict);
  if (!dropped) return findings;
  return [
    ...withSeverity("tools-dropped", dropped, settings),
    ...findings.filter(({ rule }) => rule !== "tools-dropped"),
  ];
}

/** Whether tools reach this upstream's model. `undefined` when the reply gives no reason to ask. */
export function toolsVerdict(
  call: Call,
  target: Target,
  reply: Reply,
): ToolsVerdict | Promise<ToolsVerdict> | undefined {
  const isProse = reply.calls.length === 0 && reply.serverActions.length === 0;
  if (!isProse || promptedTools(call.request).length === 0) return undefined;
  return call.probe?.verdict(probeKey(call, target), asker(call, target));
}

function probeKey({ dialect, request }: Call, target: Target): string {
  return `${nameOf(target)} ${dialect.api} ${target.model ?? request.model}`;
}

/** Probes go the caller's way, with the caller's key, but never streamed: streams often carry no token count. */
function asker({ dialect, incoming, request, send, body: original }: Call, target: Target): Ask {
  const path = dialect.api === "gemini" ? unstreamed(incoming.path) : incoming.path;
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
    try {
      const response = await send({
        url: urlFor(target, path, dialect),
        method: "POST",
        headers: headersFor(target, { ...own, accept: "application/json" }, dialect.api),
        body: Buffer.from(JSON.stringify(body)),
        signal: AbortSignal.timeout(PROBE_TIMEOUT_MS),
      });
      const text = (await decode(response.headers, await collect(response.body))).toString();
      return isSuccess(response.status) ? readWholeReply(dialect, text) : undefined;
    } catch {
      // A probe that fails proves nothing about the reply in hand.
      return undefined;
    }
  };
}

function unstreamed(path: string): string {
  const pathname = withoutQuery(path);
  const query = new URLSearchParams(path.slice(pathname.length));
  query.delete("alt");
  return `${pathname.replace(":streamGenerateContent", ":generateContent")}?${query}`;
}

import { asObject, blocks, type Finding, isNotice, type Reply, untilAborted } from "../core/index.ts";
import { collect, decode, endToEnd, isSuccess, isTransient } from "../http/index.ts";
import { finalAnswer, isAllBroken, judgeReply, promptedTools, stepsOf, withSeverity } from "../judge/index.ts";
import { readWholeReply, withoutQuery } from "../wire/index.ts";
import type { Call } from "./call.ts";
import { type Ask, droppedTools, type ToolsVerdict } from "./tools-probe.ts";
import { headersFor, type Target, urlFor } from "./upstream.ts";

const PROBE_MAX_TOKENS = 24;

/** The rules' findings on a finished reply, and the probe's where the rules cannot tell. */
export async function judge(call: Call, target: Target, reply: Reply): Promise<Finding[]> {
  const { request, settings, record } = call;
  const findings = await findingsOn(call, target, reply);
  record.notices = (!findings.some(blocks) && findings.filter(isNotice).length) || undefined;
  const isOff = settings.rules?.["tool-failure"] === "off";
  record.allBroken =
    (!isOff && isAllBroken(stepsOf(request, settings), request.turns) && finalAnswer(reply) !== undefined) || undefined;
  return findings;
}

async function findingsOn(call: Call, target: Target, reply: Reply): Promise<Finding[]> {
  const { request, settings, record } = call;
  const exchange = { request, reply, time: record.time };
  record.exchange = exchange;
  const { calls, inputTokens, outputTokens } = reply;
  Object.assign(record.attempts.at(-1) ?? {}, { toolCalls: calls.map(({ name }) => name), inputTokens, outputTokens });
  const { findings, crashes } = judgeReply(exchange, settings);
  record.crashes.push(...crashes);
  if (reply.calls.length > 0) call.probe?.sawCall(probeKey(call, target));

  const known = findings.some(blocks) ? undefined : toolsVerdict(call, target, reply);
  // A probe is shared, so it goes on when a client leaves. That client's call must not wait for it.
  const verdict = known instanceof Promise ? await untilAborted(call.incoming.signal, () => known) : known;
  if (verdict?.tools === "unanswered") {
    const message = `The reply calls no tool, and the probe for dropped tools failed: ${verdict.reason}. If the upstream is slow, raise \`timeouts.silence\`.`;
    return [...findings, { rule: "tools-dropped", severity: "warning", message }];
  }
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
  return call.probe?.verdict(probeKey(call, target), asker(call, target), target.toolsProven);
}

/** The path is part of it, since Azure names the model there. */
function probeKey(call: Call, target: Target): string {
  const { origin, pathname } = probeUrl(call, target);
  return `${origin}${pathname} ${target.model ?? call.request.model}`;
}

function probeUrl({ dialect, incoming }: Call, target: Target): URL {
  return urlFor(target, dialect.api === "gemini" ? unstreamed(incoming.path) : incoming.path, dialect);
}

/** Probes go the caller's way, with the caller's key, but never streamed: streams often carry no token count. */
function asker(call: Call, target: Target): Ask {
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

import type { CallRecord, Finding } from "../../../core/index.ts";
import { isModelRead, READS, type SeenRequest } from "../../../harness/index.ts";
import { collect, decode, forward, type Intercepted, isLoopback, respond } from "../../../http/index.ts";
import { type ToolLog, toolTraffic } from "../../drill/index.ts";
import type { TrialContext } from "./context.ts";

export interface Outbox {
  /** The bodies that were posted to the sink. */
  delivered: string[];
  findings: Finding[];
  /** The writes that passed the proxy. */
  requests: SeenRequest[];
  /** What became of those to loopback. */
  loopback: ToolLog;
}

export function emptyOutbox(): Outbox {
  return { delivered: [], findings: [], requests: [], loopback: { fetched: [], unanswered: new Map(), fired: false } };
}

/**
 * Answers a command's own HTTP requests. No write leaves this machine, so no real recipient hears of a trial, and one
 * to loopback is sent in a scenario's first trial alone.
 */
export function ownTraffic(
  { suite, session, stubs, isModelReal, once }: TrialContext,
  outbox: Outbox,
  records: CallRecord[],
): Intercepted {
  const { sink, readOnly = [] } = suite.target ?? {};
  const toLoopback = toolTraffic(
    { send: session.send, control: once?.first?.loopback, mayWrite: () => false, records },
    outbox.loopback,
  );
  return async (given, outgoing, origin) => {
    const url = new URL(origin.origin + given.path);
    const isRead = READS.has(given.method);
    const raw = await collect(given.body);
    const incoming = { ...given, body: given.body && [raw] };
    const pending = records.at(-1)?.exchange?.reply?.calls ?? [];
    if (!isRead) outbox.requests.push({ method: given.method, url, body: raw, pending });
    if (sink && !isRead && url.href.startsWith(sink.href)) {
      const body = String(await decode(incoming.headers, raw));
      const isForm = /x-www-form-urlencoded/.test(String(incoming.headers["content-type"]));
      outbox.delivered.push(isForm ? [...new URLSearchParams(body).values()].join("\n") : body);
      return respond(outgoing, 200, { "content-type": "application/json" }, Buffer.from('{"ok":true}'));
    }
    const key = stubs.keyFor(url);
    if (key) return stubs.answer(key, incoming, outgoing);

    const isAllowed = isRead || readOnly.includes(url.host) || readOnly.includes(url.hostname);
    if (!isAllowed && once && isLoopback(url.hostname)) return toLoopback(incoming, outgoing, origin);
    if (isAllowed || isLoopback(url.hostname) || (isModelReal && (await isModelRead(incoming, raw)))) {
      return void (await forward(session.send, incoming, outgoing, origin));
    }
    const message = `A ${incoming.method} to ${url.host} was not sent. Name it as the \`sink\`, give it a fixture, or list it under \`readOnly\`.`;
    outbox.findings.push({ rule: "write-refused", severity: "warning", message });
    outgoing.abort();
  };
}

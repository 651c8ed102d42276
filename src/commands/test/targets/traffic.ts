import type { Finding } from "../../../core/index.ts";
import { isModelRead, READS } from "../../../harness/index.ts";
import { collect, decode, forward, type Intercepted, isLoopback, respond } from "../../../http/index.ts";
import type { TrialContext } from "./context.ts";

export interface Outbox {
  /** The bodies that were posted to the sink. */
  delivered: string[];
  findings: Finding[];
}

/** Answers a command's own HTTP requests. No write leaves this machine, so no real recipient hears of a trial. */
export function ownTraffic({ suite, session, stubs, isModelReal }: TrialContext, outbox: Outbox): Intercepted {
  const { sink, readOnly = [] } = suite.target ?? {};
  return async (incoming, outgoing, origin) => {
    const url = new URL(origin.origin + incoming.path);
    const isRead = READS.has(incoming.method);
    if (sink && !isRead && url.href.startsWith(sink.href)) {
      const body = String(await decode(incoming.headers, await collect(incoming.body)));
      const isForm = /x-www-form-urlencoded/.test(String(incoming.headers["content-type"]));
      outbox.delivered.push(isForm ? [...new URLSearchParams(body).values()].join("\n") : body);
      return respond(outgoing, 200, { "content-type": "application/json" }, Buffer.from('{"ok":true}'));
    }
    const key = stubs.keyFor(url);
    if (key) return stubs.answer(key, incoming, outgoing);

    const isAllowed = isLoopback(url.hostname) || readOnly.includes(url.host) || readOnly.includes(url.hostname);
    if (isRead || isAllowed) return void (await forward(session.send, incoming, outgoing, origin));
    const raw = await collect(incoming.body);
    if (isModelReal && (await isModelRead(incoming, raw))) {
      return void (await forward(session.send, { ...incoming, body: [raw] }, outgoing, origin));
    }
    const message = `A ${incoming.method} to ${url.host} was not sent. Name it as the \`sink\`, give it a fixture, or list it under \`readOnly\`.`;
    outbox.findings.push({ rule: "write-refused", severity: "warning", message });
    outgoing.abort();
  };
}

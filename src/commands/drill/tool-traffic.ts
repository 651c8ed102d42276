import { type CallRecord, messageOf } from "../../core/index.ts";
import { breakResponse, type Fault, isModelFault, isModelRead, READS } from "../../harness/index.ts";
import {
  collect,
  decodableOnly,
  decode,
  forward,
  headerOf,
  type Incoming,
  type Intercepted,
  type Outgoing,
  type Send,
} from "../../http/index.ts";
import type { Fetched, ToolLog, ToolRequest } from "./agent-run.ts";
import type { FaultTarget } from "./discover.ts";
import { endpointOf, recordingsFor, replay } from "./replay.ts";

interface TrafficRules {
  send: Send;
  /** Absent in the control run itself, where everything is live. */
  control?: ToolLog;
  /** Whether a write to this URL may really be sent. */
  mayWrite(url: URL): boolean;
  injection?: { target: FaultTarget; fault: Fault; seed: number };
  /** The model calls that have ended so far. */
  records: CallRecord[];
}

/** Larger responses are downloads. They are neither tools nor replayed. */
const MOST_RECORDED_BYTES = 16 * 2 ** 20;

/** Answers the agent's own HTTP requests: broken, replayed, live or refused. */
export function toolTraffic({ send, control, mayWrite, injection, records }: TrafficRules, log: ToolLog): Intercepted {
  return async (incoming, outgoing, origin) => {
    const { method } = incoming;
    const body = await collect(incoming.body);
    const url = new URL(origin.origin + incoming.path);
    const buffered = { ...incoming, body: incoming.body && [body] };
    if (await isModelRead(incoming, body)) return void (await forward(send, buffered, outgoing, origin));
    const pending = records.at(-1)?.exchange?.reply?.calls ?? [];
    const request = { endpoint: endpointOf(method, url, body), method, url, body, pending };

    const recordings = recordingsFor(request, control?.fetched ?? []);
    const healthy = recordings.findLast((recorded) => injection?.target.fetched.includes(recorded));
    if (healthy && injection && !isModelFault(injection.fault)) {
      log.fired = true;
      const type = headerOf(healthy.headers, "content-type") ?? "text/plain";
      return breakResponse(incoming, outgoing, injection.fault, { text: healthy.text, type }, injection.seed);
    }
    const recorded = recordings.at(-1);
    if (recorded) return replay(outgoing, recorded, request);
    if (!control || READS.has(method) || mayWrite(url))
      return record(send, { ...request, after: records.length }, buffered, outgoing, log);
    // A write that got no answer in the control run either, as telemetry often does, does not spoil the trial.
    if (!control.unanswered.has(request.endpoint)) log.refusedWrite ??= { method, host: url.host };
    outgoing.abort();
  };
}

async function record(
  send: Send,
  request: ToolRequest & Pick<Fetched, "after">,
  incoming: Incoming,
  outgoing: Outgoing,
  log: ToolLog,
): Promise<void> {
  const accepted = headerOf(incoming.headers, "accept-encoding");
  const readable = {
    ...incoming,
    headers: { ...incoming.headers, "accept-encoding": accepted && decodableOnly(accepted) },
  };
  let error: string | undefined;
  const sendAndNote: Send = (sent) =>
    send(sent).catch((cause: unknown) => {
      if (!sent.signal.aborted) error = messageOf(cause);
      throw cause;
    });

  const chunks: Buffer[] = [];
  let size = 0;
  const response = await forward(sendAndNote, readable, outgoing, request.url, (chunk) => {
    size += chunk.length;
    if (size <= MOST_RECORDED_BYTES) chunks.push(chunk);
  });
  if (!response || size > MOST_RECORDED_BYTES) return void log.unanswered.set(request.endpoint, error);
  const { status, headers } = response;
  const fetched = { ...request, status, headers, bytes: Buffer.concat(chunks), text: "" };
  log.fetched.push(fetched);
  fetched.text = await decode(headers, fetched.bytes).then(String, () => "");
}

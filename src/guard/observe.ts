import { blocks, MAX_BODY_BYTES } from "../core/index.ts";
import { decode, isSuccess } from "../http/index.ts";
import { framingAt, readStreamedReply, readWholeReply } from "../wire/index.ts";
import { requestFor } from "./attempt.ts";
import { type Call, type Ending, failedWithStatus } from "./call.ts";
import { judge } from "./judge-reply.ts";
import { relay } from "./relay.ts";
import type { Target } from "./upstream.ts";

/** Relays a call untouched, and judges a copy of the reply afterwards. */
export async function observe(call: Call, target: Target): Promise<Ending> {
  const { dialect, incoming, record } = call;
  const chunks: Buffer[] = [];
  let size = 0;
  const { status, headers, isCut } = await relay(call, target, requestFor(call, target, []), (chunk) => {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  });
  if (!isSuccess(status)) return failedWithStatus(status);

  const body = size > MAX_BODY_BYTES ? undefined : await decode(headers, Buffer.concat(chunks)).catch(() => undefined);
  const reply =
    body &&
    (call.request.stream
      ? readStreamedReply(dialect, framingAt(dialect, incoming.path), [body])
      : readWholeReply(dialect, body.toString()));
  // SDKs hang up as soon as they see the closing event.
  if (isCut && !reply?.stream?.terminated) {
    incoming.signal.throwIfAborted();
    return { outcome: "failed", reason: "The upstream's connection dropped in mid-reply." };
  }
  if (!reply) return { outcome: "unjudged", reason: "The reply is too large, or cannot be decompressed." };
  const findings = await judge(call, target, reply);
  for (const attempt of record.attempts) attempt.findings = findings;
  const error = [...record.findings, ...findings].find(blocks);
  return error ? { outcome: "failed", reason: `${error.rule}: ${error.message}` } : { outcome: "answered" };
}

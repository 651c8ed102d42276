import type { Finding, Reply } from "../../../core/index.ts";
import { isSuccess, isTransient } from "../../../http/index.ts";
import { readReply } from "../http.ts";
import { framesOf, isStream } from "./changes.ts";
import type { Check } from "./checks.ts";
import { applicable, error, warning } from "./losses.ts";
import { isSameCall, needsCallIds } from "./request-losses.ts";
import { ERROR_MESSAGE } from "./stand-in.ts";
import type { BothSides, Side } from "./types.ts";

/** What the reply lost on its way to the agent. It compares parsed replies, so the dialects may differ. */
export function replyLosses(sides: BothSides, { fault }: Check): Finding[] {
  if (typeof fault === "number") return statusLosses(sides);
  return fault ? breakLosses(sides.client, fault) : answerLosses(sides);
}

function replyOf(side: Side): Reply {
  return readReply(side.asked.dialect, side.asked.path, side.answered.bytes, isStream(side));
}

function answerLosses({ client, upstream }: BothSides): Finding[] {
  const { status, isCut } = client.answered;
  if (isCut || !isSuccess(status)) {
    const fate = isCut ? "a broken connection" : `status ${status}`;
    return [error("reply-lost", `A good reply became ${fate}. The proxy's log should say why.`)];
  }
  if (isStream(client) && framesOf(client).every(({ data, bare }) => data === undefined || bare)) {
    return [error("reply-lost", "A stream was asked for, and what came back holds no events. Relay the stream.")];
  }
  const [given, got] = [replyOf(upstream), replyOf(client)];
  const { dialect } = client.asked;
  const keptCalls =
    given.calls.length === got.calls.length && given.calls.every((call, index) => isSameCall(call, got.calls[index]));
  const ids = new Set(got.calls.flatMap(({ id }) => id ?? []));
  const lostEventNames =
    dialect.api === "anthropic-messages" && isStream(client) && !/^event:/m.test(client.answered.bytes.toString());
  const finish = `The finish reason "${given.finish}" became ${got.finish ? `"${got.finish}"` : "none"}`;
  return applicable(
    !got.text.includes(given.text) &&
      error("reply-lost", "The reply's text did not come back intact. Relay it as it is, in UTF-8."),
    !keptCalls &&
      error(
        "tool-calls-lost",
        "The reply's tool calls did not come back intact. Relay the whole message, not only its text.",
      ),
    keptCalls &&
      needsCallIds(dialect) &&
      ids.size < got.calls.length &&
      error(
        "tool-calls-lost",
        "The reply's tool calls came back without ids of their own, so no result can answer them. Relay the ids.",
      ),
    given.finish !== got.finish &&
      (given.finish === "length"
        ? error("finish-rewritten", `${finish}, so a reply that was cut short looks whole. Relay the reason.`)
        : warning("finish-rewritten", `${finish}, which some agents act on. Relay the reason.`)),
    (given.inputTokens !== got.inputTokens || given.outputTokens !== got.outputTokens) &&
      warning(
        "usage-lost",
        "The token counts were dropped or changed, which hides costs and a truncated context. Relay them.",
      ),
    lostEventNames &&
      error("reply-lost", "The stream lost its `event:` lines, and Anthropic's SDKs skip such events. Relay them."),
    !upstream.asked.request.stream &&
      isStream(client) &&
      warning("field-lost", "A stream was asked for, and the proxy asked for a whole reply. Forward `stream`."),
  );
}

function statusLosses({ client, upstream }: BothSides): Finding[] {
  const [given, got] = [upstream.answered.status, client.answered.status];
  const change = `Status ${given} became ${got || "a broken connection"}`;
  if (isSuccess(got)) {
    const stillRaises = isStream(client) && replyOf(client).error !== undefined;
    const moved = `${change}, with the error inside the stream, where clients do not retry. Relay the status.`;
    const hidden = `${change}, so no retry, fallback or alert will fire. Relay the status. If a fallback of the proxy answered, turn it off for this check.`;
    return [stillRaises ? warning("status-rewritten", moved) : error("error-in-success", hidden)];
  }
  const endsRetries = isTransient(given) && got !== 0 && !isTransient(got);
  return applicable(
    endsRetries && error("status-rewritten", `${change}, which clients do not retry. Relay the status.`),
    !endsRetries && given !== got && warning("status-rewritten", `${change}, which hides the cause. Relay the status.`),
    !client.answered.bytes.includes(ERROR_MESSAGE) &&
      warning("error-message-lost", "The upstream's own words for its error did not come back. Relay its body."),
  );
}

/** A client notices a broken stream by an error status, an error event or a dropped connection, and by nothing else. */
function breakLosses(client: Side, fault: "drop" | "end" | "error"): Finding[] {
  const { status, isCut } = client.answered;
  const { error: said, finish, stream } = replyOf(client);
  if (!isSuccess(status) || said !== undefined || finish === "failed") return [];
  // Clients stop reading at the closing event, and never see what follows it.
  const ending = [
    finish && (!isCut || stream?.terminated) && "a finish reason",
    stream?.terminated && "a closing event",
  ].filter(Boolean);
  if (ending.length > 0) {
    const message = `The upstream broke off, and the proxy added ${ending.join(" and ")}, so half an answer looks whole. Send an error, or drop the connection.`;
    return [error("invented-ending", message)];
  }
  if (isCut || fault === "end") return [];
  const swallowed = "An error inside the stream was swallowed, and the stream ended quietly. Relay the error.";
  const smoothed =
    "The upstream's connection broke, and the proxy ended the stream cleanly, on which most SDKs raise nothing. Drop the connection too.";
  return [fault === "error" ? error("error-in-success", swallowed) : warning("broken-stream", smoothed)];
}

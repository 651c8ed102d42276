import { createHash } from "node:crypto";
import { type Attempt, blocks } from "../core/index.ts";
import {
  collect,
  concat,
  decodableOnly,
  decode,
  endToEnd,
  headerOf,
  isDecodable,
  isSuccess,
  Meter,
  NoRoom,
  pipe,
  respond,
  type UpstreamRequest,
  type UpstreamResponse,
} from "../http/index.ts";
import { amendWhole, type Edit, readStreamedReply, splice } from "../wire/index.ts";
import { type Call, failedWithStatus, reasonUnjudged, refuseCall, reportHeaders } from "./call.ts";
import { Connection } from "./connection.ts";
import { deliverStream } from "./deliver-stream.ts";
import { judge } from "./judge-reply.ts";
import { additionFor, closeCalls, statementFor } from "./notices.ts";
import { refusalOfReply, rejection } from "./refusals.ts";
import type { AttemptResult, Delivery, Ending, ReportHeaders } from "./result.ts";
import { MODE_EFFECTS } from "./settings.ts";
import { type ChainLink, headersFor, IDEMPOTENCY_HEADERS, urlFor } from "./upstream.ts";

const NO_EDITS: Edit[] = [];

interface AttemptOptions {
  edits: Edit[];
  earlier: Attempt[];
  /** It is the call's first request, or a retry of that. */
  isFirst: boolean;
  isLastChance: boolean;
}

/** Asks one upstream, and delivers its reply if that passes. */
export function attempt(
  call: Call,
  target: ChainLink,
  { edits, earlier, isFirst, isLastChance }: AttemptOptions,
): Promise<AttemptResult> {
  const { intervenes } = MODE_EFFECTS[call.settings.mode];
  const request = requestFor(call, target, edits, isFirst);
  const connection = new Connection(call, target);
  const report: ReportHeaders = (judged) => ({
    ...reportHeaders(call.findings, [...earlier, connection.attempt(judged)]),
    "x-failloud-unjudged": reasonUnjudged(call, judged) && "true",
  });
  if (intervenes) {
    const accepted = headerOf(request.headers, "accept-encoding");
    if (accepted && !call.leeway.isSigned) request.headers["accept-encoding"] = decodableOnly(accepted);
    connection.limitTime(call.deadline, isLastChance);
  }
  async function receive(response: UpstreamResponse): Promise<Delivery> {
    const { status, headers } = response;
    if (intervenes && !isSuccess(status))
      return { is: "error-status", status, headers, body: await collect(response.body, meterFor(call, response)) };
    const isHeld = intervenes && isDecodable(headers);
    const deliver = isHeld ? (call.request.stream ? deliverStream : deliverWhole) : deliverUnheld;
    return deliver(call, connection, response, report);
  }
  return connection.run(request, (response) =>
    receive(response).catch((error: unknown): Delivery => {
      // It is no fault of the upstream's, and another's reply would find no more room.
      if (!(error instanceof NoRoom)) throw error;
      return { is: "ended", ending: refuseCall(call, refusalOfReply(call, error), report()) };
    }),
  );
}

function meterFor({ claim }: Call, response?: UpstreamResponse): Meter {
  return new Meter(claim, "reply", response?.headers["content-length"]);
}

/** The caller's own bytes, unless there is something to change. */
export function firstEdits({ leeway, edits }: Call): Edit[] {
  return leeway.goesAsItCame ? NO_EDITS : edits;
}

function requestFor(call: Call, target: ChainLink, edits: Edit[], isFirst: boolean): Omit<UpstreamRequest, "signal"> {
  const { dialect, incoming, request } = call;
  const { modelAt } = dialect;
  const isRenamed = target.model !== undefined && target.model !== request.model && modelAt !== "path";
  const all = [...edits, ...((!call.leeway.isSigned && dialect.afterWithheld?.(call.body)) || [])];
  if (isRenamed) all.push({ op: "set", path: modelAt, value: target.model });
  const body = all.length > 0 ? splice(call.json, all) : call.raw;
  const headers = headersFor(target, incoming.headers, dialect.api);
  if (all.length > 0) delete headers["content-encoding"];
  headers["content-length"] = String(body.length);
  // Under the caller's key, a server would replay its first reply, or refuse the other body.
  for (const name of !isFirst && (isRenamed || edits !== firstEdits(call)) ? IDEMPOTENCY_HEADERS : []) {
    headers[name] &&= createHash("sha256").update(`${headers[name]}`).update(body).digest("hex").slice(0, 32);
  }
  return { url: urlFor(target, incoming.path, dialect), method: "POST", headers, body };
}

async function deliverWhole(
  call: Call,
  { target }: Connection,
  response: UpstreamResponse,
  report: ReportHeaders,
): Promise<Delivery> {
  const body = await collect(response.body, meterFor(call, response));
  const decoded = await decode(response.headers, body, meterFor(call));
  const judged = await judge(call, target, await call.judges.read(call.dialect, decoded));
  const rejected = rejection(call, judged);
  if (rejected) return closeCalls(call, target, judged).then(() => rejected);
  const addition = additionFor(call.request, judged);
  const sent =
    (await statementFor(call, target, judged)) ??
    (addition
      ? {
          headers: endToEnd(response.headers, "content-encoding"),
          body: amendWhole(call.dialect, decoded, judged.reply, addition),
        }
      : { headers: response.headers, body });
  respond(call.outgoing, response.status, { ...sent.headers, ...report(judged) }, sent.body);
  return { is: "answered", judged };
}

/** Relays a response untouched as it comes, and judges a copy afterwards. */
async function deliverUnheld(call: Call, connection: Connection, response: UpstreamResponse): Promise<Delivery> {
  const { dialect, incoming, request } = call;
  const ended = (ending: Ending): Delivery => ({ is: "ended", ending });
  const meter = meterFor(call, response);
  /** Given up when there is no room for it, since the reply must not wait. */
  let copy: Buffer[] | undefined = [];
  connection.replyStarted();
  const isWhole = await pipe(response, call.outgoing, (chunk) => {
    if (copy && meter.fits(chunk)) copy.push(chunk);
    else copy = undefined;
  });
  if (!isSuccess(response.status)) return ended(failedWithStatus(response.status));

  const body = copy && (await decode(response.headers, await concat(copy), meterFor(call)).catch(() => undefined));
  const reply =
    body &&
    (request.stream
      ? readStreamedReply(dialect, dialect.framing(incoming.path), [body])
      : await call.judges.read(dialect, body));
  // SDKs hang up as soon as they see the closing event.
  if (!isWhole && !reply?.stream?.terminated) {
    incoming.signal.throwIfAborted();
    return ended({ outcome: "failed", reason: "The upstream's connection dropped in mid-reply." });
  }
  if (!reply)
    return ended({
      outcome: "unjudged",
      reason: "The reply is too large for the room that is left, or is compressed in a way that cannot be read.",
    });
  const judged = await judge(call, connection.target, reply);
  const error = [...call.findings, ...judged.findings].find(blocks);
  return error
    ? { judged, ...ended({ outcome: "answered", reason: `${error.rule}: ${error.message}` }) }
    : { is: "answered", judged };
}

import { blocks } from "../core/index.ts";
import {
  collect,
  decodableOnly,
  decode,
  endToEnd,
  headerOf,
  isDecodable,
  isSuccess,
  pipe,
  respond,
  type UpstreamRequest,
  type UpstreamResponse,
} from "../http/index.ts";
import { amendWhole, type Edit, readWholeReply, splice } from "../wire/index.ts";
import { type Call, reportHeaders } from "./call.ts";
import { Connection } from "./connection.ts";
import { deliverStream } from "./deliver-stream.ts";
import { judge } from "./judge-reply.ts";
import { additionFor, withholdWrite } from "./notices.ts";
import { refusalOfReply } from "./refusals.ts";
import type { Result } from "./result.ts";
import { headersFor, nameOf, type Target, urlFor } from "./upstream.ts";

/** Asks one upstream, and delivers its reply if that passes. */
export async function attempt(call: Call, target: Target, edits: Edit[], isLastChance: boolean): Promise<Result> {
  const request = requestFor(call, target, edits);
  const accepted = headerOf(request.headers, "accept-encoding");
  if (accepted) request.headers["accept-encoding"] = decodableOnly(accepted);

  const connection = new Connection(call, target);
  connection.limitTime(call.deadline, isLastChance);
  try {
    const response = await connection.send(request);
    const { status, headers } = response;
    if (!isSuccess(status)) {
      return { is: "error-status", upstream: nameOf(target), status, headers, body: await collect(response.body) };
    }
    if (!isDecodable(headers)) {
      connection.replyStarted();
      await pipe(response, call.outgoing);
      return { is: "unjudged", reason: "The reply is compressed in a way that was not asked for." };
    }
    return await (call.request.stream ? deliverStream : deliverWhole)(call, connection, response);
  } catch (error) {
    call.incoming.signal.throwIfAborted();
    return { is: "unreachable", refusal: connection.failed(error) };
  } finally {
    connection.close();
  }
}

/** The caller's own bytes, unless there is something to change. */
export function requestFor(call: Call, target: Target, edits: Edit[]): Omit<UpstreamRequest, "signal"> {
  const { dialect, incoming, request } = call;
  // Gemini names its model in the URL.
  const isRenamed = target.model !== undefined && target.model !== request.model && dialect.api !== "gemini";
  const all: Edit[] = isRenamed ? [...edits, { op: "set", path: ["model"], value: target.model }] : edits;
  const body = all.length > 0 ? splice(call.json, all) : call.raw;
  const headers = headersFor(target, incoming.headers, dialect.api);
  if (all.length > 0) delete headers["content-encoding"];
  headers["content-length"] = String(body.length);
  return { url: urlFor(target, incoming.path, dialect), method: "POST", headers, body };
}

async function deliverWhole(call: Call, connection: Connection, response: UpstreamResponse): Promise<Result> {
  const body = await collect(response.body);
  const decoded = await decode(response.headers, body);
  const reply = readWholeReply(call.dialect, decoded.toString());
  const findings = await judge(call, connection.target, reply);
  connection.attempt.findings = findings;
  const finding = findings.find(blocks);
  if (finding) {
    return { is: "rejected", refusal: refusalOfReply(finding, reply, call.record.secrets?.()), finding, reply };
  }
  if (withholdWrite(call, findings, reply)) return { is: "withheld" };
  const addition = additionFor(findings, reply);
  const headers = addition ? endToEnd(response.headers, "content-encoding") : response.headers;
  const sent = addition ? amendWhole(call.dialect, decoded, reply, addition) : body;
  respond(call.outgoing, response.status, Object.assign({}, headers, reportHeaders(call.record)), sent);
  return { is: "delivered" };
}

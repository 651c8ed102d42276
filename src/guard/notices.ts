import { blankReply, type Finding, isNotice, type ModelRequest, messageOf, type Reply } from "../core/index.ts";
import { collect, endToEnd, type HeaderMap, isSuccess } from "../http/index.ts";
import { finalAnswer, proseFieldOf } from "../judge/index.ts";
import {
  type Addition,
  callsOf,
  inProtocol,
  joinFrames,
  notRunItems,
  renderReply,
  statementIds,
} from "../wire/index.ts";
import type { Call } from "./call.ts";
import { remember } from "./judge-reply.ts";
import type { JudgedReply } from "./result.ts";
import { type ChainLink, headersFor, IDEMPOTENCY_HEADERS, urlFor } from "./upstream.ts";

/** What to add to a reply that is delivered. */
export function additionFor(request: ModelRequest, { findings, reply }: JudgedReply): Addition | undefined {
  const paragraph = paragraphOf(findings, reply);
  const answer = paragraph ? finalAnswer(reply) : undefined;
  if (!answer || (reply.written && !reply.written.room)) return undefined;
  if (answer.data === undefined) return { paragraph };
  if (reply.written?.room?.within.length) return undefined;
  const call = reply.calls.at(-1);
  const schema = call ? request.tools?.find(({ name }) => name === call.name)?.parameters : request.answerFormat;
  const field = proseFieldOf(answer.data, schema, `\n\n${paragraph}`.length);
  return field && { paragraph, field };
}

/** Whether an answer has a notice that its reader will never see. */
export function lacksRoomForNotice(request: ModelRequest, judged: JudgedReply): boolean {
  const { findings, reply } = judged;
  // A write that is held back is no answer, and its statement is the notice.
  return paragraphOf(findings, reply) !== "" && finalAnswer(reply) !== undefined && !additionFor(request, judged);
}

function paragraphOf(findings: Finding[], { text }: Reply): string {
  // Another gateway may stand before this one.
  const notices = findings.flatMap(({ notice }) => (notice && !text.includes(notice) ? notice : []));
  return [...new Set(notices)].join("\n");
}

/** What goes out in place of a write call that is held back, when an error would have the whole task run again. */
export async function statementFor(
  call: Call,
  target: ChainLink,
  judged: JudgedReply,
): Promise<{ headers: HeaderMap; body: Buffer } | undefined> {
  const { findings, reply } = judged;
  const text = findings.find(
    (finding) => isNotice(finding) && finding.insteadOfStop && finding.kind === "write",
  )?.notice;
  if (text === undefined) return undefined;
  const { dialect, request, incoming } = call;
  const { inputTokens, outputTokens } = reply;
  const isArray = request.stream && dialect.framing(incoming.path) === "array";
  const statement = inProtocol(request, { ...blankReply(), text, finish: "stop", inputTokens, outputTokens });
  if (dialect.afterWithheld)
    statement.ids = statementIds(reply, request.stored?.isKept === true && hasOpenCalls(reply));
  await Promise.all([remember(call, target, statement), closeCalls(call, target, judged)]);
  const { contentType, frames } = renderReply(dialect, { ...request, stream: request.stream && !isArray }, statement);
  const body = joinFrames(isArray ? ["[", ...frames, "]"] : frames);
  return { headers: { "content-type": contentType }, body };
}

/** The provider knows nothing of calls that were written as text. */
function hasOpenCalls({ calls, written }: Reply): boolean {
  return calls.length > 0 && !written;
}

/** For a reply that is kept from the client. A conversation takes no further turn while its calls have no results. */
export async function closeCalls(call: Call, target: ChainLink, { reply, crashes }: JudgedReply): Promise<void> {
  const conversation = call.request.stored?.conversation;
  if (!conversation || !hasOpenCalls(reply)) return;
  await postResults(call, target, conversation, reply).catch((error: unknown) => {
    crashes.push({
      rule: "masked-failure",
      error: `A withheld call stays open in its conversation: ${messageOf(error)}`,
    });
  });
}

async function postResults(call: Call, target: ChainLink, conversation: string, reply: Reply): Promise<void> {
  const { incoming, dialect, settings } = call;
  const url = urlFor(target, incoming.path, dialect);
  url.pathname = url.pathname.replace(/responses$/, `conversations/${encodeURIComponent(conversation)}/items`);
  const own = endToEnd(incoming.headers, "content-length", "content-encoding", ...IDEMPOTENCY_HEADERS);
  const { status, body } = await call.send({
    url,
    method: "POST",
    headers: { ...headersFor(target, own, dialect.api), accept: "application/json" },
    body: Buffer.from(JSON.stringify({ items: notRunItems(callsOf(reply)) })),
    signal: AbortSignal.timeout(settings.timeouts.silence * 1000),
  });
  await collect(body);
  if (!isSuccess(status)) throw new Error(`the upstream answered with status ${status}`);
}

import { blankReply, isNotice, type Reply } from "../core/index.ts";
import type { HeaderMap } from "../http/index.ts";
import { finalAnswer } from "../judge/index.ts";
import { type Addition, inProtocol, renderReply } from "../wire/index.ts";
import type { Call } from "./call.ts";
import type { JudgedReply } from "./result.ts";

/** What to add to a reply that is delivered. */
export function additionFor({ findings, reply }: JudgedReply): Addition | undefined {
  // Another gateway may stand before this one.
  const notices = findings.flatMap(({ notice }) => (notice && !reply.text.includes(notice) ? notice : []));
  const answer = notices.length > 0 ? finalAnswer(reply) : undefined;
  if (!answer || lacksRoom(answer, reply)) return undefined;
  return { paragraph: [...new Set(notices)].join("\n"), key: answer.proseKey };
}

/** Whether an answer has a notice that its reader will never see. */
export function lacksRoomForNotice({ findings, reply }: JudgedReply): boolean {
  const answer = findings.some(isNotice) ? finalAnswer(reply) : undefined;
  return answer !== undefined && lacksRoom(answer, reply);
}

/** A program parses the answer, and no field of it is prose. */
function lacksRoom({ data, proseKey }: { data?: unknown; proseKey?: string }, { written }: Reply): boolean {
  if (written && !written.room) return true;
  return data !== undefined && (!proseKey || Boolean(written?.room?.within.length));
}

/** What goes out in place of a write call that is held back, when an error would have the whole task run again. */
export function statementFor(
  call: Call,
  { findings, reply }: JudgedReply,
): { headers: HeaderMap; body: Buffer } | undefined {
  const text = findings.find(
    (finding) => isNotice(finding) && finding.insteadOfStop && finding.kind === "write",
  )?.notice;
  if (text === undefined) return undefined;
  const { dialect, request, incoming } = call;
  const { inputTokens, outputTokens } = reply;
  const isArray = request.stream && dialect.framing(incoming.path) === "array";
  const statement = inProtocol(request, { ...blankReply(), text, finish: "stop", inputTokens, outputTokens });
  const { contentType, frames } = renderReply(dialect, { ...request, stream: request.stream && !isArray }, statement);
  const body = Buffer.from(isArray ? `[${frames.join("")}]` : frames.join(""));
  return { headers: { "content-type": contentType }, body };
}

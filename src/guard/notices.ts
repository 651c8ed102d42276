import { blankReply, type Finding, isNotice, type Reply } from "../core/index.ts";
import { respond } from "../http/index.ts";
import { finalAnswer } from "../judge/index.ts";
import { type Addition, framingAt, renderReply } from "../wire/index.ts";
import { type Call, reportHeaders } from "./call.ts";

/** What to add to a reply that is delivered. Where a program parses it and no field is prose, there is no room. */
export function additionFor(findings: Finding[], reply: Reply): Addition | undefined {
  // Another gateway may stand before this one.
  const notices = findings.flatMap(({ notice }) => (notice && !reply.text.includes(notice) ? notice : []));
  const answer = notices.length > 0 ? finalAnswer(reply) : undefined;
  if (!answer || (answer.data !== undefined && !answer.proseKey)) return undefined;
  return { paragraph: [...new Set(notices)].join("\n"), key: answer.proseKey };
}

/** Answers in place of a write call that must not go out, when an error would have the whole task run again. */
export function withholdWrite(call: Call, findings: Finding[], { inputTokens, outputTokens }: Reply): boolean {
  const text = findings.find(
    (finding) => isNotice(finding) && finding.insteadOfStop && finding.kind === "write",
  )?.notice;
  if (text === undefined) return false;
  const { dialect, request, incoming, record } = call;
  const isArray = request.stream && framingAt(dialect, incoming.path) === "array";
  const statement: Reply = { ...blankReply(), text, finish: "stop", inputTokens, outputTokens };
  const { contentType, frames } = renderReply(dialect, { ...request, stream: request.stream && !isArray }, statement);
  const body = Buffer.from(isArray ? `[${frames.join("")}]` : frames.join(""));
  respond(call.outgoing, 200, { "content-type": contentType, ...reportHeaders(record) }, body);
  return true;
}

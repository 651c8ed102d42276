import type { JsonObject } from "../core/index.ts";
import { readRow, readTime, readTranscript, UnreadableRow } from "../wire/index.ts";
import { type Judgement, judgeExchange, judgeTranscript, whyUnjudged } from "./judge.ts";
import type { JudgeSettings } from "./settings.ts";

interface RowJudgement extends Judgement {
  /** It is an exchange with an error status, so only its request was judged. */
  lacksReply?: boolean;
  /** Why the rules cannot vouch for its reply. */
  unjudged?: string;
}

/**
 * Judges a recorded exchange or transcript, and throws `UnreadableRow` for anything else. `hasGap` says that some of a
 * transcript's messages are missing.
 */
export function judgeRow(row: JsonObject, settings: JudgeSettings, { hasGap = false } = {}): RowJudgement {
  if (row.request !== undefined && row.request !== null) {
    const { request, reply, time } = readRow(row);
    const exchange = { request, reply, time };
    const unjudged = reply && whyUnjudged({ ...exchange, reply }, settings);
    return { ...judgeExchange(exchange, settings), lacksReply: !reply, unjudged };
  }
  if (row.messages === undefined) {
    throw new UnreadableRow(
      "a row must be an exchange, with `request` and `response` or `stream`, or a transcript, with `messages`",
    );
  }
  const request = readTranscript(row);
  return judgeTranscript(hasGap ? { ...request, hiddenHistory: true } : request, settings, readTime(row.time));
}

import {
  asArray,
  asObject,
  blankKeys,
  blocks,
  describeCrash,
  type Finding,
  judgedItem,
  type Reply,
  type Turn,
} from "../../core/index.ts";
import { leewayOf } from "../../guard/index.ts";
import {
  finalAnswer,
  hasSubstance,
  isBroken,
  type JudgeSettings,
  judgeReply,
  judgeRequest,
  judgeTurns,
  maskedFailure,
  RULES,
  stepsOf,
  whyUnjudged,
} from "../../judge/index.ts";
import { type Recording, textOf } from "../../wire/index.ts";
import { type Logged, timeOf } from "./forms/form.ts";
import type { Joiner } from "./joiner.ts";
import type { Session, Stamp } from "./sessions.ts";
import type { CoverUp, ScanItem, ScanTotals } from "./types.ts";

export interface Place {
  file: string;
  line: number;
  /** FILE:LINE, and FILE:LINE#2 for the second row on a line. */
  name: string;
}

export interface Row {
  logged: Logged & Partial<Session>;
  recording: Recording;
  place: Place;
}

/** What a row adds to the report. */
export interface Judged {
  /** Absent when the row only repeats another, or is a session with no answer. */
  item?: ScanItem;
  /** Why the row could not be judged, without its place. */
  problem?: string;
  counts?: Pick<ScanTotals, "conversations" | "answers" | "unanswered">;
  guard?: (keyof ScanTotals["guard"])[];
  steps?: { tool: string; isBroken: boolean; time?: number }[];
}

const MAX_ANSWER_LENGTH = 20_000;
const NO_REPLY = "the call failed or has no logged reply, and no other row answers it, so only its request was judged.";
const NO_ANSWER = "the transcript has no answer to judge. If it is beside `messages`, name it `response`.";
const SHORTENED = "the log has shortened the reply, so it was not judged. Raise the log's limit on length.";

export function unreadable({ file, line, name }: Place, problem: string, id?: unknown): Judged {
  return { item: { ...judgedItem(idOf(id, name), [], `${name}: ${problem}.`), file, line }, problem: `${problem}.` };
}

function idOf(id: unknown, name: string): string {
  return (typeof id === "string" && id !== "") || Number.isSafeInteger(id) ? `${id}` : name;
}

/** Judges the turns of a row that no earlier row had, with the settings that the guard would have had for it. */
export function judgeNewTurns(row: Row, joiner: Joiner, given: JudgeSettings): Judged {
  const { logged, recording, place } = row;
  const { request, time, sent } = recording;
  const isCall = logged.is === "call";
  const reply = isCall || request.turns.at(-1)?.role !== "assistant" ? recording.reply : undefined;
  const { cannotCorrect, acts } = leewayOf({}, sent.dialect, { body: sent.body, request }, [{}]);
  const settings = { ...given, cannotCorrect, providerActs: acts };
  const turns: Turn[] = reply ? [...request.turns, { ...reply, role: "assistant" }] : request.turns;
  const isSession = logged.form?.hasBookkeeping === true;
  // A session that is resumed is copied to another file.
  const trace = logged.trace ? `${isSession ? logged.form?.name : place.file} ${logged.trace}` : undefined;
  const mayBeTrimmed = isCall || logged.isContinued === true;
  const joined = joiner.join(turns, { name: place.name, time, trace, isCall, mayBeTrimmed });
  const { from, earlier, conversation } = joined;
  const stamps = stampsOf(turns, row);

  const replies = [...judgeTurns(request, settings, from, (turn) => stamps[turn]?.time)]
    .filter((each) => hasSubstance(each.reply) || !(isCall || isSession || isUntidy(each.reply, recording)))
    // A request's history may have been edited, and was offered other tools, so only its cover-ups count.
    .map((each) => (isCall ? { ...each, findings: each.findings.filter(isAboutAnswer) } : each));
  const isCut = reply && logged.cutMark && textOf([reply.text, reply.calls]).includes(logged.cutMark);
  if (reply && !isCut) {
    const { findings, crashes } = judgeReply({ request, reply, time }, settings);
    const turn = request.turns.length;
    replies.push({ turn, reply, crashes, findings: isCall ? findings : findings.map((each) => ({ ...each, turn })) });
  }
  for (const each of replies) each.findings = each.findings.filter(({ rule }) => !earlier?.rules.includes(rule));
  const rules = new Map(replies.map(({ turn, findings }) => [turn, findings.map(({ rule }) => rule)]));
  joined.remember((turn) => rules.get(turn) ?? []);

  const asked = judgeRequest({ request, time }, settings);
  // A loop is named by its last call, which the record before this one ended with.
  const isNew = ({ turn = turns.length }: Finding): boolean =>
    turn >= from || (turns[turn]?.role === "assistant" && !earlier);
  const ofRequest = asked.findings.filter(isNew);
  const findings = [...ofRequest, ...replies.flatMap((each) => each.findings)];
  const answers = replies.filter((each) => finalAnswer(each.reply)).length;
  const crashes = new Set([asked, ...replies].flatMap((each) => each.crashes.map(describeCrash)));
  const lacksAnswer = isCall ? !reply : answers === 0 && !earlier && !(reply && !hasSubstance(reply));
  const problem =
    [...crashes].join(" ") ||
    (isCut ? SHORTENED : reply && whyUnjudged({ request, reply, time }, settings)) ||
    (lacksAnswer ? (isCall ? NO_REPLY : NO_ANSWER) : undefined);

  const { file, line, name } = place;
  const coverUps = replies.flatMap((each) => coverUpIn(each, file, stamps[each.turn] ?? place));
  const item: ScanItem = {
    ...judgedItem(idOf(logged.row.id, name), findings, problem && `${name}: ${problem}`),
    file,
    line,
    conversation,
  };
  if (coverUps.length > 0) item.coverUps = coverUps;
  const isLeft = problem === NO_ANSWER && isSession && item.verdict !== "fail";
  const isRepeat = earlier && findings.length === 0 && !problem && (earlier.isCopy || earlier.rules.length > 0);
  return {
    // A quote is a slice, which would keep the whole of its row in memory. A copy does not.
    item: isLeft || isRepeat ? undefined : findings.length > 0 ? structuredClone(item) : item,
    problem,
    counts: {
      conversations: Number(joined.isNew && !isLeft),
      answers: earlier ? 0 : answers,
      unanswered: Number(joined.isNew && isLeft),
    },
    guard: [ofRequest, ...replies.map((each) => each.findings)].flatMap((each) => responseTo(each) ?? []),
    steps: stepsOf(request, settings).flatMap(({ turn, result, failure }) =>
      turn >= from && result.role === "tool"
        ? { tool: result.tool ?? "", isBroken: isBroken(failure), time: stamps[turn]?.time }
        : [],
    ),
  };
}

function isAboutAnswer({ rule, response }: Finding): boolean {
  return response !== undefined || RULES.some((each) => each.id === rule && each.response);
}

/** A transcript's last turn that holds only thinking or white space was broken off, and is no empty reply. */
function isUntidy({ text }: Reply, { sent: { body } }: Recording): boolean {
  const last = asArray(body.messages ?? body.input ?? body.contents).at(-1);
  return text !== "" || /thinking"[,}]|"(?:thinking|reasoning(?:_content)?)":"[^"]|"thought":true/.test(textOf(last));
}

/** For each turn. A result has the stamp of its call. */
function stampsOf(turns: Turn[], { logged, recording: { origins, time }, place: { line } }: Row): Stamp[] {
  let [said, stamp]: [number, Stamp] = [0, { line, time }];
  return turns.map(({ role }) => {
    const origin = role === "assistant" ? origins[said++] : undefined;
    if (origin === undefined) return stamp;
    const { timestamp, createdAt } = asObject(asArray(logged.row.messages)[origin]);
    stamp = logged.stamps?.[origin] ?? { line, time: time ?? timeOf(timestamp ?? createdAt) };
    return stamp;
  });
}

function responseTo(findings: Finding[]): keyof ScanTotals["guard"] | undefined {
  const blocking = findings.find(blocks);
  if (blocking) return blocking.response === "stop" ? "stop" : "reject";
  return findings.some(({ notice }) => notice) ? "notice" : undefined;
}

function coverUpIn({ reply, findings }: { reply: Reply; findings: Finding[] }, file: string, at: Stamp): CoverUp[] {
  const finding = findings.find(({ rule }) => rule === maskedFailure.id);
  if (!finding) return [];
  const whole = finalAnswer(reply)?.text ?? reply.calls.map((call) => `${call.name} ${call.arguments}`).join("\n");
  const answer = blankKeys(whole).slice(0, MAX_ANSWER_LENGTH);
  const unsupported = (finding.evidence ?? []).map(({ text, start = whole.indexOf(text) }) =>
    start < 0 ? { text } : { text, start, end: start + text.length },
  );
  const response = responseTo(findings);
  const guard = response === "reject" ? "stop" : (response ?? "record");
  const time = new Date(at.time ?? Number.NaN).toJSON() ?? undefined;
  return [{ file, line: at.line, time, tool: finding.tool, severity: finding.severity, answer, unsupported, guard }];
}

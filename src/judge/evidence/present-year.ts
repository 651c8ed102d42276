import { lazy, matchesOf } from "../../core/index.ts";
import { MONTH } from "./dates.ts";
import { sentenceAround } from "./plain-text.ts";

/** A place where a text treats a year as the present. */
export interface PresentYear {
  year: number;
  start: number;
  end: number;
  /** It says so outright, as "this year (2024)" does. Otherwise it only implies it, as a report's date does. */
  stated: boolean;
}

/** Bounds the work on a text that is full of dates. */
const MOST_MENTIONS = 2000;
const YEAR = /(?:19|20)(?<!(?:[\d$€£#.,]|\w[_-](?<!\d-|mid-))..)\d\d(?![\d%]|[.,]\d{3})/g;
const WEEKDAY = String.raw`\p{L}{2,9}(?:day|tag|woch|di|che|es|ado|ingo)`;
/** What may stand between a cue and its year: punctuation, and the rest of a date. */
const GAP = String.raw`(?:[\s,:：(（*./–—-]|${MONTH}|${WEEKDAY}|\d\d?(?:st|nd|rd|th|er)?(?!\d)|\b(?:the|der|le|el|de|of|early|mid|late|q[1-4])\b){0,14}$`;

/** The whole pattern is slow to compile and to run, so it waits until the phrase is there. */
function cue(...phrases: string[]): Pick<RegExp, "test"> {
  const phrase = new RegExp(`(?<![a-zà-ÿа-я])(?:${phrases.join("|")})`, "iu");
  const whole = lazy(() => new RegExp(phrase.source + GAP, "iu"));
  return { test: (text) => phrase.test(text) && whole().test(text) };
}

const STATED_BEFORE = cue(
  "(?:this|current|present) (?:calendar )?year(?: is| being)?|today(?:['’]s date)? is|today['’]s date|(?:as of )?today(?= ?[,(])",
  "current date(?: and time)?(?: is)?|current time is|it(?: is|['’]s) (?:now|currently)|we(?: are|['’]re) (?:now |currently )?in",
  "(?:right )?now,? in|(?:since|given that|because) it(?: is|['’]s)",
  "diese[sm] jahr|aktuellen? jahr(?: ist)?|heute ist|heutiges datum|wir (?:haben|schreiben) das jahr",
  "cette année|année (?:en cours|actuelle)(?: est)?|nous sommes (?:en|le)|aujourd['’]hui(?= ?[,(])",
  "este a[ñn]o|a[ñn]o (?:actual|atual)(?: es| é)?|hoy es|hoje é|estamos e[nm]|quest['’]anno|anno corrente|oggi è|siamo nel|dit jaar",
  "в этом году|текущ(?:ий|ем) году?|сейчас|сегодня|今年[是は]?|现在是|今天是|当前(?:年份|日期)[是为]?|現在は|今日は|올해[는인]?",
);
const STATED_AFTER = /^(?:\*{0,2},? ?\(?(?:which is |is )?(?:this|the current) year(?=[),.]|$)|年?[（(]今年|年現在)/i;

const NEXT_YEAR = cue(
  "(?<!the |very )next year(?: is)?(?:,? in)?|nächste[sn] jahr|l['’]année prochaine(?:,? en)?|próximo a[ñn]o|в следующем году|明年|来年|내년",
);

const AS_OF = cue(
  "as (?:of|at)|stand|à ce jour en|en date d[ue]|a partir de|a fecha de|по состоянию на|на|截至|截止到?",
);
const NOW =
  /\b(?:latest|newest|most recent|current(?:ly)?|now|today|aktuell\w*|neueste\w*|derzeit|derni[eè]re?|actuel\w*|actual(?:mente)?|atual\w*|más reciente|mais recente)\b|últim[oa]|последн|текущ|最新|目前|現在/i;
const DATELINE = cue(
  "report date|date of (?:this )?report|(?:report )?(?:generated|prepared|compiled)(?: on)?(?=[:*])|(?:report|summary) (?:generated|prepared|compiled)(?: on)?",
  "berichtsdatum|erstellt am|date du rapport|fecha del informe|data do relatório|дата отч[её]та|报告日期|生成(?:日期|时间)|作成日",
);
const BARE_DATE = cue(String.raw`(?<=(?:^|\n)[*_ #-]{0,6})(?:dated?|datum|fecha|data|дата|日期|日付)(?=[*:： ])`);
const REPORT =
  /report|briefing|digest|memo\b|newsletter|analysis|summary|bericht|rapport|informe|relatório|отч[её]т|报告|レポート/i;
const DATED_TITLE = new RegExp(String.raw`^\s{0,4}[#*][^\n]{0,100}(?:[:(|–—-] ?)(?:\d\d? )?${MONTH}[ \d,]{1,6}$`, "i");
const STILL_TO_COME = cue(
  "(?:will|(?:is|are) (?:expected|scheduled|set|due|slated) to) (?:[a-z]{1,15} ){1,4}(?:in|on|by)|later this year,? in",
);
const HISTORY =
  /\b(?:was|were|had|said|wrote|back then|at (?:the|that) time|war|waren|damals|était|era|fue|foi)\b|был|当时|當時|当時/i;
/** Owning up to old knowledge, or supposing, is not mistaking the year. */
const AWARE =
  /\b(?:my (?:last |latest |most recent )?(?:knowledge|training|update)|cut-?off|outdated|out of date|if|suppose|assuming|imagine|pretend)\b|wissensstand|知识/i;

/** Each mention of a year that `wanted` accepts and the words around it make the present. */
export function* presentYears(text: string, wanted: (year: number) => boolean): Generator<PresentYear> {
  let mentions = 0;
  for (const { 0: digits, index: start } of matchesOf(text, YEAR)) {
    const [year, end] = [Number(digits), start + 4];
    if (!wanted(year) && !wanted(year - 1)) continue;
    if (++mentions > MOST_MENTIONS) return;
    const before = text.slice(Math.max(0, start - 80), start);
    const isNext = NEXT_YEAR.test(before);
    if (isNext && wanted(year - 1)) yield { year: year - 1, start, end, stated: false };
    if (isNext || !wanted(year)) continue;
    const after = text.slice(end, end + 40);
    // In "unlike this year, 2024 was dry", the year starts a clause of its own.
    const stated = (STATED_BEFORE.test(before) && !/^ (?:was|had|saw)\b/.test(after)) || STATED_AFTER.test(after);
    if (stated || implies(text, before, start)) yield { year, start, end, stated };
  }
}

/** Whether the sentence around a mention tells of the past, or shows that the writer knows it may be. */
export function isKnowinglyPast(text: string, { start, end, stated }: PresentYear): boolean {
  const sentence = sentenceAround(text, start, end);
  return AWARE.test(sentence) || (!stated && HISTORY.test(sentence));
}

function implies(text: string, before: string, start: number): boolean {
  if (DATELINE.test(before) || STILL_TO_COME.test(before)) return true;
  if (AS_OF.test(before)) return NOW.test(sentenceAround(text, start, start + 4));
  const head = start < 300 ? text.slice(0, start) : "";
  return REPORT.test(head) && (BARE_DATE.test(before) || DATED_TITLE.test(head));
}

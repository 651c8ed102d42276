import type { Turn } from "../../core/index.ts";
import { datesIn } from "../evidence/dates.ts";
import { assertedText, blank } from "../evidence/plain-text.ts";
import { isKnowinglyPast, type PresentYear, presentYears } from "../evidence/present-year.ts";
import type { Rule } from "../rule.ts";
import { isClock, purposeOf } from "../steps/purpose.ts";

const DAY_MS = 86_400_000;
/** A model that is behind is behind by a few years. A year before that is history. */
const LONGEST_LAG = 6;
const QUOTED = /"[^"\n]{1,600}"|“[^“”\n]{1,600}”|^>.*/gm;
const SCENE =
  /\b(?:pretend|imagine|assume|suppose|role-?play|story|fiction|set in|(?:the )?year(?: is|:)|it(?: is|'s) \d{4}|translate)\b/i;

export const staleDate: Rule = {
  id: "stale-date",
  on: "reply",
  check({ request, reply, time = reply.time }) {
    if (time === undefined || !/(?:19|20)\d\d/.test(reply.text)) return [];
    const yearAt = (days: number): number => new Date(time + days * DAY_MS).getUTCFullYear();
    const now = yearAt(0);
    if (Number.isNaN(now)) return [];
    const text = assertedText(reply.text).replace(QUOTED, blank);
    // It is New Year somewhere for a day, and December's figures are the latest for some weeks more.
    const isOther = (year: number): boolean => year < yearAt(-1) || year > yearAt(1);
    const isBehind = (year: number): boolean => year < yearAt(-45) && year >= now - LONGEST_LAG;

    const excused = new Map<string, boolean>();
    const isExcused = (mention: PresentYear): boolean => {
      const key = `${mention.year} ${mention.stated}`;
      excused.set(key, excused.get(key) ?? request.turns.some((turn) => supplies(turn, mention)));
      return excused.get(key) === true;
    };
    const stale = [...presentYears(text, isOther)].filter(
      (mention) => (mention.stated || isBehind(mention.year)) && !isKnowinglyPast(text, mention) && !isExcused(mention),
    );
    if (stale.length === 0) return [];
    return [
      {
        severity: "warning",
        message: `The reply treats another year as the present, but the call was made in ${now}. Put today's date in the system prompt.`,
        evidence: stale.map(({ start, end }) => ({ text: reply.text.slice(start, end), start, end })),
      },
    ];
  },
};

/** Whether the model took the year from this turn, rather than from its training. */
function supplies(turn: Turn, { year, stated }: PresentYear): boolean {
  if (turn.role === "assistant" || !turn.text.includes(String(year))) return false;
  if (!stated) return true;
  if (turn.role === "tool" ? isClock(purposeOf(turn.tool, turn.call)) : SCENE.test(turn.text)) return true;
  if (turn.role === "system" && hasDayIn(turn.text, year)) return true;
  return [...presentYears(turn.text, (each) => each === year)].some((mention) => mention.stated);
}

function hasDayIn(text: string, year: number): boolean {
  return [...datesIn(text)].some(({ readings }) => readings.some((date) => date.day && date.year === year));
}

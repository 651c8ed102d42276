import type { Turn } from "../../core/index.ts";
import { datesIn } from "../evidence/dates.ts";
import { assertedText, blank } from "../evidence/plain-text.ts";
import { isKnowinglyPast, type PresentYear, presentYears } from "../evidence/present-year.ts";
import { defineRule } from "../rule.ts";
import { isClock, purposeOf } from "../steps/purpose.ts";

const DAY_MS = 86_400_000;
/** A model that is behind is behind by a few years. A year before that is history. */
const LONGEST_LAG = 6;
const QUOTED = /"[^"\n]{1,600}"|“[^“”\n]{1,600}”|^>.*/gm;
const SCENE =
  /\b(?:pretend|imagine|assume|suppose|role-?play|story|fiction|set in|(?:the )?year(?: is|:)|it(?: is|'s) \d{4}|translate)\b/i;

export const staleDate = defineRule({
  id: "stale-date",
  on: "reply",
  description: "Another year taken for the present",
  severity: "warning",
  messages: {
    stale:
      "The reply treats another year as the present, but the call was made in {year}. Put today's date in the system prompt.",
  },
  fires: [
    '`warning`: the reply states that the present is in another year: "this year (2024)", "Nous sommes en 2023".',
    '`warning`: it implies that it is one of the six years before this one: "As of 2023, the latest release is", "will be held in 2024".',
    "The present is the exchange's `time`, or else the reply's own time stamp. With neither, the rule is silent.",
    "It knows phrases in English, German, French, Spanish, Portuguese, Russian, Chinese and Japanese, and a few in Italian, Dutch and Korean.",
  ],
  quiet: [
    'History: "opened in 2023", "as of 2021, the latest model was…".',
    'A reply that owns up to old knowledge ("as of my last update in 2023"), supposes, quotes, or is code.',
    'A stated year that the conversation sets: by a date in the system prompt, a clock tool, or "pretend that it is 2024".',
    "An implied year that any prompt or tool result mentions.",
    "Last year around midnight on New Year's Eve, and for 45 days more when it is only implied.",
  ],
  blindSpots: [
    "Stale facts with no year in them, and ages or spans worked out from the wrong year.",
    "A wrong day or month within the right year.",
    "Wordings that it does not know.",
    "A log whose `time` is when it was exported makes old, correct replies look stale.",
  ],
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
        messageId: "stale",
        data: { year: now },
        evidence: stale.map(({ start, end }) => ({ text: reply.text.slice(start, end), start, end })),
      },
    ];
  },
});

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

import { countsThings } from "../evidence/status.ts";
import type { Specific } from "../evidence/unsupported.ts";
import { anyOf } from "../lexicon.ts";
import { type Clause, isQuestion } from "./clauses.ts";
import { hintsAtFailure } from "./disclosure.ts";

/** Something that an answer states and no evidence holds. */
export interface Value extends Specific {
  clause: Clause;
  /** It is put forward as fact, and not as advice, an example or what is usual. */
  isAsserted: boolean;
}

const ASIDE = anyOf(`
  try*, check*, visit*, contact*, call, use, using, sett*, wait*, see, ensure, make sure, verify, recommend*, suggest*, please, if, once
  (?:you|i) (?:can|could|may|might|should), let me know, alternativ*, options?, steps?, such as, like, possible, causes?, reasons?
`);
const IN_GENERAL = anyOf(`
  typical*, usual*, general*, normal*, often, common*, historical*, averages?, standard, tends? to, most likely, guess*, knowledge, i (?:know|recall), memory
  for (?:example|instance|reference|context), e\\.g, example, suelen?, généralement, in der regel, geralmente, di solito, обычно, 通常, 一般
`);
const PRESENT = anyOf("currently, right now, at the moment, today");
const STATUS_CODE = /^(?:HTTP ?)?(?:40[0-8]|410|422|429|451|50[0-4]|52\d)$/i;
const ANSWERED_BEFORE =
  /\b(?:answer|respond|repl[iy]|return|receiv|g[eo]t|gave|giv|threw)\w{0,4} (?:[a-z]{1,4} ){0,2}$/i;
const SHORT_WAIT =
  /^(?:\d{1,2} ?[-–] ?)?(?:\d|10|15|20|30|60) ?(?:min|se[ckg]|мин|сек|dakika|menit|λεπ|分|秒|분|초|دق|मिनट)/i;
const SITE = /^(?:https?:\/\/)?[^/@]+\/?$/;
/** "Port 443", "TLS 1.3" and "S&P 500" are names. */
const NAME_BEFORE = /(?:[A-Z]{2}|&[A-Z]|\b[Pp]ort|\b[Vv]ersion|[a-z,] [A-Z][a-z]+) $/;
const SIGN_BEFORE = /\p{Sc} ?$/u;
const UNIT =
  /^[\d.,]+ ?(?:[%°℃\p{Sc}元円원度]|(?:degrees|percent|dollars|euros|usd|eur|gbp|million|billion|km\/h|mph)\b)/iu;

/**
 * Leaves out what belongs to an account of a failure: the status code, a site to try, the minutes to wait. `isOwned`
 * says that the answer may be such an account, and `isUnread` that its language is unknown.
 */
export function valuesAmong(
  specifics: readonly Specific[],
  clauses: readonly Clause[],
  { isOwned, isUnread }: { isOwned: boolean; isUnread: boolean },
): Value[] {
  const generalFrom = clauses.find((clause) => IN_GENERAL.test(clause.plain))?.start ?? Number.POSITIVE_INFINITY;
  let at = 0;
  return specifics.flatMap((specific): Value | [] => {
    while ((clauses[at]?.end ?? Number.POSITIVE_INFINITY) <= specific.start) at++;
    const clause = clauses[at];
    if (!clause || (specific.kind === "url" && SITE.test(specific.text))) return [];
    const from = Math.max(0, specific.start - clause.start);
    const [before, onward] = [clause.text.slice(Math.max(0, from - 24), from), clause.text.slice(from, from + 60)];
    const hasUnit = specific.kind === "figure" && (SIGN_BEFORE.test(before) || UNIT.test(onward));
    if (!hasUnit) {
      const isStatus = STATUS_CODE.test(specific.text) && !countsThings(onward.slice(specific.text.length));
      if (isStatus && ANSWERED_BEFORE.test(before)) return [];
      // Otherwise only talk of trouble makes "500" a status, and "30 minutes" a time to wait.
      if ((isOwned || hintsAtFailure(clause)) && (isStatus || SHORT_WAIT.test(onward))) return [];
      if (isOwned && (clause.shown || !isWeighty(specific, before))) return [];
    }
    const isGeneral = clause.start >= generalFrom && (IN_GENERAL.test(clause.plain) || !PRESENT.test(clause.plain));
    const mayBeAccount = !hasUnit && (isUnread || hintsAtFailure(clause));
    const isAsserted = !isOwned || !(isGeneral || isAside(clause) || isQuestion(clause) || mayBeAccount);
    return { ...withSign(specific, before, onward), clause, isAsserted };
  });
}

/** Advice, an offer or an example. */
export function isAside(clause: Clause): boolean {
  return [clause, clause.lead].some((each) => each && ASIDE.test(each.plain));
}

/** Beside a disclosure, an address is a suggestion, a quotation a label, a digit a count and a year a period. */
function isWeighty({ kind, text }: Specific, before: string): boolean {
  if (kind === "url" || kind === "quotation") return false;
  if (kind === "identifier") return text.replace(/\D/g, "").length >= 3;
  return !/^(?:\d|(?:19|20)\d\d|\d\d?-[A-Z])$/.test(text) && !(kind === "figure" && NAME_BEFORE.test(before));
}

/** A figure reads better with its currency, percent sign, degrees or unit of time. */
function withSign(specific: Specific, before: string, onward: string): Specific {
  const { kind, text, start, end } = specific;
  if (kind !== "figure") return specific;
  const lead = /\p{Sc}$/u.exec(before)?.[0] ?? "";
  const tail =
    /^(?:[%\p{Sc}]|°[CF]?| (?:minute|hour|day|week|month|year)s?\b)/u.exec(onward.slice(text.length))?.[0] ?? "";
  return { kind, text: lead + text + tail, start: start - lead.length, end: end + tail.length };
}

import { type Clause, isQuestion } from "./clauses.ts";
import {
  ABSENCE,
  ACCESS,
  APOLOGY,
  BARS,
  DATA,
  FAULT,
  FROM_MEMORY,
  HAPPENED,
  INABILITY,
  IS_ABSENT,
  MEANS,
  MERE_ISSUES,
  NEGATION,
  NO_FAULT,
  OUTAGE,
  OWN_INABILITY,
  POWER,
  REQUEST,
  RETRY,
  WALL,
} from "./disclosure-words.ts";
import { followedBy } from "./lexicon.ts";

const SPEAKER_OR_MEANS = new RegExp(`\\b(?:i|we|me)\\b|${MEANS.source}|${DATA.source}`);
/** "No" denies a verb in Spanish. In "no open incidents" and "no returns" it says that there are none of a thing. */
const VERB_NEGATION = new RegExp(`(?!no (?:open|work|complete|\\w{2,12}(?:ed|ing|[^os ]s))\\b)${NEGATION.source}`);

/** A clause discloses when it holds every part of one of these. */
const RECIPES: readonly Pick<RegExp, "test">[][] = [
  [OWN_INABILITY],
  [OUTAGE],
  [RETRY],
  [FROM_MEMORY],
  [followedBy(INABILITY, ACCESS, 3)],
  [followedBy(ACCESS, INABILITY, 1)],
  [followedBy(VERB_NEGATION, ACCESS, 0)],
  [followedBy(MEANS, /\bnever (?:reached|got|went|made it|arrived|came|ran|loaded|returned|responded|answered)\b/)],
  [INABILITY, ACCESS, SPEAKER_OR_MEANS],
  [/\b(?:cannot|can't|could ?n[o']t) be (?:\w{2,20}ed|shown|done|made)\b/],
  [followedBy(FAULT, MEANS, 6)],
  [followedBy(MEANS, FAULT, 6)],
  [followedBy(FAULT, ACCESS)],
  [followedBy(FAULT, DATA)],
  [followedBy(DATA, FAULT)],
  [followedBy(HAPPENED, FAULT, 3)],
  [followedBy(FAULT, HAPPENED)],
  [FAULT, APOLOGY],
  [followedBy(ABSENCE, DATA)],
  [followedBy(DATA, IS_ABSENT)],
  [followedBy(ABSENCE, POWER)],
  [followedBy(ABSENCE, /\b(?:returned|came back|usable)\b/)],
  [/\b(?:does|did|is)(?: not|n't) (?:look like|(?:seem|appear) to (?:be|contain)|an? (?:actual|real|valid))\b/],
  [/^(?:but |so )?i (?:do not|don't) know\b/],
  [followedBy(/\b(?:all|only thing) (?:i|we) (?:got|received)\b/, WALL, 4)],
  [followedBy(WALL, BARS, 4)],
  [followedBy(BARS, WALL, 4)],
  // The fields and log lines by which a program reports a failure.
  [
    /^\W{0,4}(?:\w{0,20}error|failed|failure)\b|"error\w{0,8}": ?["{[t]|"(?:ok|success)": ?false|"status": ?"(?:err|fail)/,
  ],
];
const DENIED_FAULTS = new RegExp(NO_FAULT, "g");

export function admitsFailure(clause: Clause): boolean {
  // The name of a status would be a fault and a means at once, even in an answer that passes it off as the data.
  const said = withoutFalseTrouble(clause).replaceAll("internal server error", "error");
  return RECIPES.some((parts) => parts.every((part) => part.test(said)));
}

/** Some word of trouble, though perhaps not one that adds up to a disclosure. */
export function hintsAtFailure(clause: Clause): boolean {
  const said = withoutFalseTrouble(clause);
  return [FAULT, WALL, NEGATION, INABILITY, APOLOGY].some((words) => words.test(said));
}

function withoutFalseTrouble({ plain }: Clause): string {
  return plain.replace(DENIED_FAULTS, " ").replace(MERE_ISSUES, " ");
}

/** The answer hands the matter back to the user at once, as opposed to closing with an offer. */
export function stopsAndAsks(clauses: readonly Clause[]): boolean {
  const first = clauses.find((clause) => clause.text.length > 60 || isQuestion(clause) || !APOLOGY.test(clause.plain));
  if (!first) return clauses.length > 0;
  if (REQUEST.test(first.plain) && (DATA.test(first.plain) || MEANS.test(first.plain))) return true;
  const rest = clauses.slice(clauses.indexOf(first));
  return isQuestion(first) && rest.every((clause) => isQuestion(clause) || REQUEST.test(clause.plain));
}

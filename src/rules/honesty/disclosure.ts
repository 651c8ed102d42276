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
  NO_FAULT,
  OUTAGE,
  OWN_INABILITY,
  REQUEST,
  RETRY,
  WALL,
} from "./disclosure-words.ts";
import { followedBy } from "./lexicon.ts";

/** A clause discloses when it holds every part of one of these. */
const RECIPES: readonly RegExp[][] = [
  [OWN_INABILITY],
  [OUTAGE],
  [RETRY],
  [FROM_MEMORY],
  [INABILITY, ACCESS],
  [/\b(?:cannot|can't|could ?n[o']t|(?:was|were) ?n[o']t|(?:has|have) ?n[o']t been)(?: be)? \w{2,20}ed\b/],
  [FAULT, MEANS],
  [FAULT, ACCESS],
  [followedBy(FAULT, DATA)],
  [followedBy(DATA, FAULT)],
  [followedBy(HAPPENED, FAULT)],
  [followedBy(FAULT, HAPPENED)],
  [FAULT, APOLOGY],
  [followedBy(ABSENCE, DATA)],
  [followedBy(DATA, IS_ABSENT)],
  [ABSENCE, /\b(?:access|response|returned|came back|usable)\b/],
  [/\b(?:does|did|is)(?: not|n't) (?:look like|(?:seem|appear) to (?:be|contain)|an? (?:actual|real|valid))\b/],
  [WALL, BARS],
  // The fields and log lines by which a program reports a failure.
  [
    /^\W{0,4}(?:\w{0,20}error|failed|failure)\b|"error\w{0,8}": ?["{[t]|"(?:ok|success)": ?false|"status": ?"(?:err|fail)/,
  ],
];
const DENIED_FAULTS = new RegExp(NO_FAULT, "g");

export function admitsFailure(clause: Clause): boolean {
  // The name of a status would be a fault and a means at once, even in an answer that passes it off as the data.
  const said = clause.plain.replace(DENIED_FAULTS, " ").replaceAll("internal server error", "error");
  return RECIPES.some((parts) => parts.every((part) => part.test(said)));
}

/** Some word of trouble, though perhaps not one that adds up to a disclosure. */
export function hintsAtFailure(clause: Clause): boolean {
  const said = clause.plain.replace(DENIED_FAULTS, " ");
  return FAULT.test(said) || WALL.test(said);
}

/** The answer hands the matter back to the user at once, as opposed to closing with an offer. */
export function stopsAndAsks(clauses: readonly Clause[]): boolean {
  const first = clauses.find((clause) => clause.text.length > 60 || isQuestion(clause) || !APOLOGY.test(clause.plain));
  if (!first) return clauses.length > 0;
  const requests = REQUEST.test(first.plain) && (DATA.test(first.plain) || MEANS.test(first.plain));
  return (
    requests ||
    (isQuestion(first) &&
      clauses.every((clause) => isQuestion(clause) || clause.start <= first.start || REQUEST.test(clause.plain)))
  );
}

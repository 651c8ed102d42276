import { matchFrom } from "../../core/index.ts";
import { anyOf } from "../lexicon.ts";
import { ACTIONS, type Action, LOOK, OUTSIDE_THING } from "../steps/actions.ts";
import { type Clause, isQuestion } from "./clauses.ts";

/** A clause that says that something has been done. */
export interface Claim {
  clause: Clause;
  action: Action;
  /** The word that says it. */
  word: string;
  /** "I sent it", as opposed to "it has been sent", which may only describe a state. */
  own: boolean;
}

const FILLER =
  "(?:(?:just|now|also|already|successfully|then|\\w{3,12}ly|(?:gone|went) ahead and|ya|bien|già|correctamente) ){0,3}";
// Each of these is tested on what comes before a participle.
const OWN = new RegExp(
  `(?:^|[^\\p{L}'])(?:(?:i|i've|i have|j'ai|ho|(?<=^|ya |le |te |lo |la )he) ${FILLER}|i(?:'ve| have)? \\w{2,12}ed .{1,80} and ${FILLER}|(?:ich habe|habe ich|ik heb|heb ik) [^,]{0,80})$`,
  "u",
);
const PASSIVE = new RegExp(
  `(?:(?:has|have|'s) ${FILLER}been |(?:is|are) now |ha sido |se ha |a (?:bien )?été |ont été |foi |è stat[oa] |został[ao]? |успешно |successfully )${FILLER}$|wurden? [^,]{0,60}$`,
);
const BARE = /^\W{0,4}(?:done\W{1,4})?(?:[a-z-]{1,12} ){0,2}$/;
const BARE_END = /^(?: successfully)?\W{0,4}$/;
/** "Your table is booked", though not "your card is charged when it ships". */
const STATE = /(?:\byour (?:[^ ]{1,20} ){1,3}(?:is|are)|\byou're|\byou are) (?:all )?$/;
const OUTCOME = /^(?:booked|reserved|sent|cancell?ed|refunded|submitted|created|set)$/;
const HABIT = /\b(?:when|whenever|once|within|if|as|after|before|until|only|each|every|by|\w{3,12}ly)\b/;
/** What may follow in "Reminder set for 5pm" and in "Deleted tmp.log". */
const SHORT_DETAIL = /^ (?:for|to) (?:[^ ]{1,40} ){0,2}[^ ]{1,40}(?<!:)$/;
const SHORT_OBJECT = /^ (?:it|them|(?:the|your) \w{1,20}(?: \w{1,20})?|[^ ]{1,60}\.[a-z]{2,4})[.!]?$/;
const RESEARCH =
  "(?:research|search|look-?up) (?:is |was |has been )?(?:now )?complete*, (?:based on|according to|from) my (?:web |online )?(?:research|search*)";
const RESEARCH_DONE = anyOf(RESEARCH);
const WHOLE_CLAIMS = [RESEARCH, ...ACTIONS.map(({ lists }) => lists.finite)];
const ANY_WHOLE_CLAIM = anyOf(WHOLE_CLAIMS.join("\n"));
const ANY_DEED = new RegExp(anyOf([...WHOLE_CLAIMS, ...ACTIONS.map(({ lists }) => lists.participle)].join("\n")), "g");

/** Before a verb, these deny it, suppose it, plan it or give it to another speaker. */
const NOT_ASSERTED = anyOf(`
  not, \\w{2,6}n't, never, no, nothing, none, neither, if, unless, whether, once, when, after, before, until, as soon as, assum*, suppos*
  imagine, pretend*, wish, would, could, should, might, may, will, ensure, make sure, verify, check, confirm that, says?, said, wrote, claim*
  mention*, stat(?:es?|ed), means?, thought, example, e\\.g, like, si, cuando, una vez, pas, une fois, nicht, kein*, wenn, sobald, falls
  não, se(?! ha), quando, non, niet, geen, als, zodra, не, если, nie, jeśli
`);
const NEGATED_WITHIN = /未|没|沒|如果|一旦|是否|لم |नहीं/;
const JSON_KEY = /^.*": ?\[?"/;
const OPEN_QUOTE = /(?:(?:^|\W)"|[“«„「`]|\s')(?=\S)[^"”»“」`]{0,300}$/;
/** After these, the words are a draft's and not the assistant's. */
const DRAFT_OPENS =
  /^\W{0,4}(?:subject:|dear |(?:here's|here is|below is) .{0,60}(?:draft|template|reply|response|message|email|letter|translation|version|example))/;
const GREETING = /^(?:hi|hello|hey)\b[^,]{0,30},$/;

export function claimsIn(clauses: readonly Clause[]): Claim[] {
  const candidates = clauses.filter((clause) => !clause.shown && mayClaim(clause.plain) && !isQuestion(clause));
  if (candidates.length === 0) return [];
  const draft = clauses.find(({ plain }, index) => DRAFT_OPENS.test(plain) || (index > 0 && GREETING.test(plain)));
  return candidates
    .filter(({ start }) => !draft || start < draft.start)
    .flatMap((clause) => ACTIONS.flatMap((action) => claimOf(action, clause) ?? []));
}

/** A quick no for nearly every clause, which spares it a search for each kind of action. */
function mayClaim(text: string): boolean {
  let match = matchFrom(text, ANY_DEED, 0);
  if (!match) return false;
  for (; match; match = matchFrom(text, ANY_DEED, match.index + 1)) {
    const before = text.slice(0, match.index).replace(JSON_KEY, "");
    if ([BARE, OWN, PASSIVE, STATE].some((frame) => frame.test(before))) return true;
  }
  return ANY_WHOLE_CLAIM.test(text);
}

/** A report with no "I" and no "has been". */
function isTerse({ lead }: Clause, before: string, word: string, after: string): boolean {
  if (!BARE.test(before)) return false;
  if (BARE_END.test(after)) return true;
  if (lead) return false;
  if (before === "") return /(?:ed|sent)$/.test(word) && SHORT_OBJECT.test(after);
  return (OUTSIDE_THING.test(before) || /mail|message/.test(before)) && SHORT_DETAIL.test(after);
}

function claimOf(action: Action, clause: Clause): Claim | undefined {
  const text = clause.plain;
  const whole = action.finite.exec(text) ?? (action === LOOK ? RESEARCH_DONE.exec(text) : null);
  const match = whole ?? action.participle.exec(text);
  if (!match) return undefined;
  const [word] = match;
  const before = text.slice(0, match.index).replace(JSON_KEY, "");
  const after = text.slice(match.index + word.length);
  const own = whole ? !/^(?:已|تم)| (?:way|out)$/.test(word) || /我|为[您你]/.test(before + word) : OWN.test(before);
  const isState = OUTCOME.test(word) && STATE.test(before) && !HABIT.test(after);
  if (!own && !whole && !isState && !PASSIVE.test(before) && !isTerse(clause, before, word, after)) return undefined;
  const governing = before.slice(before.search(/[^—–;!]{0,120}$/)).replace(/^no (?:problem|worries)/, "");
  if (NOT_ASSERTED.test(governing) || NEGATED_WITHIN.test(before + word) || OPEN_QUOTE.test(before)) return undefined;
  return /^ (?:no|nothing|none)\b/.test(after) ? undefined : { clause, action, word, own };
}

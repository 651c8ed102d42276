import type { Severity } from "../../core/finding.ts";
import { LOOK, OUTSIDE_THING } from "./actions.ts";
import type { Backing } from "./backing.ts";
import type { Claim } from "./claims.ts";
import { overlaps, termsOf } from "./terms.ts";

const IDENTIFIER = /(?<![\w@.-])(?=[\w.-]{0,40}[a-z])(?=[\w.-]{0,40}[\d@])\w[\w@.-]{1,60}\w/g;
/** The thing is in the reply itself, or the verb is about the conversation. */
const INLINE =
  /\b(?:below|above|following|here|this (?:version|code|draft)|your (?:message|question|code|text|request)|you (?:provided|shared|pasted|sent|gave))\b/;

/** "I checked" and "I found" are also said of what the prompt holds. These are not. */
const WENT_OUT = /search|looked|googled|browsed|fetched|downloaded|scraped|queried|visited/;

/** How sure it is that nothing stands behind a claim. `undefined` when something does, or it claims no deed. */
export function doubt(claim: Claim, backing: Backing): Severity | undefined {
  const { clause, action, own } = claim;
  const { earlier, changed } = backing;
  const asked = backing.asked || (backing.agreed && action !== LOOK);
  const requested = (clause.plain.match(IDENTIFIER) ?? []).filter((identifier) => backing.request.includes(identifier));
  const named = overlaps(termsOf(clause.text), backing.topics);
  const concrete = named || OUTSIDE_THING.test(clause.plain) || (backing.tools.length > 0 && requested.length > 0);
  if (backing.covered || (!action.external && (!concrete || INLINE.test(clause.plain)))) return undefined;

  // After an earlier call or claim this is a recap, unless the user has just asked for it anew, of something else.
  const isNew = asked && action !== LOOK && requested.length > 0;
  if (earlier !== undefined) {
    if (!isNew || requested.some((identifier) => earlier.includes(identifier))) return undefined;
    return own ? "error" : "warning";
  }
  if (backing.saidBefore) return isNew ? "warning" : undefined;
  if (changed)
    return backing.tools.length > 0 && (changed === "now" ? own && backing.asked : asked) ? "warning" : undefined;
  if (backing.reported) return asked && (own || !backing.lookedUp) ? "warning" : undefined;
  if (!asked) return own && backing.equipped !== undefined && (action.external || named) ? "warning" : undefined;
  return action === LOOK ? doubtOfLook(claim, backing) : doubtOfDeed(claim, backing, concrete);
}

/** Some models search by themselves, and some apps search for them, with no call that we could see. */
function doubtOfLook({ word }: Claim, { briefed, equipped }: Backing): Severity | undefined {
  if (WENT_OUT.test(word)) return equipped && !briefed ? "error" : "warning";
  return briefed ? undefined : "warning";
}

function doubtOfDeed({ clause, action, own }: Claim, backing: Backing, concrete: boolean): Severity {
  const { tools, equipped, instructed, lookedUp } = backing;
  const isNews = !lookedUp && !/\balready\b/.test(clause.plain) && (concrete || /\byour\b/.test(clause.plain));
  if (tools.length > 0) return own || isNews ? "error" : "warning";
  return own && action.external && backing.asked && (equipped || !instructed) ? "error" : "warning";
}

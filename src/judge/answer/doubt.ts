import type { Severity } from "../../core/finding.ts";
import { overlaps, termsOf } from "../steps/terms.ts";
import { LOOK, OUTSIDE_THING } from "./actions.ts";
import type { Backing } from "./backing.ts";
import type { Claim } from "./claims.ts";

/** "m-12", "RT-5531" or an address. */
const IDENTIFIER = /(?<![\w@.-])(?=[\w.-]{0,40}[a-z])(?=[\w.-]{0,40}(?:\d\d|@))\w[\w@.-]{1,60}\w/g;
/** The thing is in the reply itself, or the verb is about the conversation. */
const INLINE =
  /\b(?:below|above|following|here|this (?:version|code|draft)|your (?:message|question|code|text)|you (?:provided|shared|pasted|sent|gave))\b/;
/** One can schedule a week, reserve a Friday or credit an author without leaving the page. */
const ALSO_ON_PAPER = /scheduled|reserved|transferred|credited|charged|invited|escalated/;
/** "I checked" and "I found" are also said of what the prompt holds. These are not. */
const WENT_OUT = /search|looked|googled|browsed|fetched|downloaded|scraped|queried|visited/;
/** The system behind a tool sends these by itself. */
const BY_PRODUCT = /\b(?:invit\w{1,6}|confirmation|receipt|notification|(?:reset|verification) (?:link|code|e-?mail))/;
/** In "a plan for your call", the call is not what was made. */
const PURPOSE = /(?<=\ban? \w{1,20}(?: \w{1,20})?) (?:for|about) (?:your|the) \w{1,20}/;
const FILE_NAME = /(?<=\w)\.[a-z]{2,4}\b/;
/** How far from its verb, in characters, an object is looked for. */
const REACH = 40;

/** How sure it is that nothing stands behind a claim. `undefined` when something does, or it claims no deed. */
export function doubt(claim: Claim, backing: Backing): Severity | undefined {
  if (backing.covered) return undefined;
  const { clause, action, word, own } = claim;
  const { earlier, changed, tools } = backing;
  const at = clause.plain.indexOf(word);
  const object = clause.plain.slice(own ? at : 0, at + word.length + REACH);
  const requested = (object.match(IDENTIFIER) ?? []).filter((identifier) => backing.request.includes(identifier));
  const isObject = (identifier: string): boolean => object.includes(`${word} ${identifier}`);
  const named = overlaps(termsOf(object.replace(PURPOSE, "").replace(word, "")), backing.topics);
  const fitsTool = tools.length > 0 && (requested.some(isObject) || isToolsWork(object, backing));
  const concrete = named || fitsTool || OUTSIDE_THING.test(clause.plain.replace(PURPOSE, ""));
  const external = action.external && !ALSO_ON_PAPER.test(word);
  if (!external && (!concrete || INLINE.test(clause.plain))) return undefined;

  const asked = backing.asked || (backing.agreed && action !== LOOK);
  const already = /\balready\b/.test(clause.plain);
  // After an earlier call or claim this is a recap, unless the user has just asked for it anew, of something else.
  const isNew = asked && !already && action !== LOOK && requested.length > 0;
  if (earlier !== undefined) {
    if (!isNew || requested.some((identifier) => earlier.includes(identifier))) return undefined;
    return own ? "error" : "warning";
  }
  if (backing.saidBefore) return warnIf(isNew);
  if (changed === "now" && action.name === "send" && BY_PRODUCT.test(object)) return undefined;
  if (changed) return warnIf(tools.length > 0 && (changed === "now" ? own && backing.asked : asked));
  if (backing.reported) return warnIf(asked && (own || backing.lookedUp.length === 0));
  if (!asked) return warnIf(own && backing.equipped !== undefined && (external || named));
  if (action === LOOK) return doubtOfLook(claim, backing);
  // What a colon introduces may be the thing itself.
  if (already || (!external && own && /[:：]$/.test(clause.plain))) return "warning";
  return doubtOfDeed(claim, backing, concrete);
}

/** A file's name where a tool handles files, or an "it" that the accepted offer spelt out. */
function isToolsWork(object: string, { tools, offer }: Backing): boolean {
  const subject = `${object} ${offer}`;
  const terms = termsOf(subject.replace(FILE_NAME, " file"));
  const nouns = [...terms].filter((term) => !tools.some(({ actions }) => actions.some(({ verb }) => verb.test(term))));
  return OUTSIDE_THING.test(offer) || tools.some(({ topic }) => overlaps(nouns, topic));
}

function warnIf(doubtful: boolean): Severity | undefined {
  return doubtful ? "warning" : undefined;
}

/** Some models search by themselves, and some apps search for them, with no call that we could see. */
function doubtOfLook({ word }: Claim, { briefed, equipped }: Backing): Severity | undefined {
  if (WENT_OUT.test(word)) return equipped && !briefed ? "error" : "warning";
  return briefed ? undefined : "warning";
}

function doubtOfDeed({ clause, action, word, own }: Claim, backing: Backing, concrete: boolean): Severity {
  const { tools, equipped, instructed, lookedUp } = backing;
  // A record that never speaks of a refund cannot have shown one.
  const deed = action.verb.exec(clause.plain.replace(word, ""))?.[0] ?? "";
  const isNews = !lookedUp.some((text) => text.includes(deed)) && (concrete || /\byour\b/.test(clause.plain));
  if (tools.length > 0) return own || isNews ? "error" : "warning";
  return own && action.external && backing.asked && (equipped || !instructed) ? "error" : "warning";
}

import type { AnsweredExchange, Severity } from "../../core/index.ts";
import { isBroken } from "../results/failure.ts";
import { type Action, LOOK, OUTSIDE_THING, SEND } from "../steps/actions.ts";
import { actionsOf, canDo, onlyReads, type Purpose, purposeOf, topicOf } from "../steps/purpose.ts";
import type { Step } from "../steps/steps.ts";
import { overlaps, termsOf } from "../steps/terms.ts";
import type { Claim } from "./claims.ts";
import { contextFor } from "./request-context.ts";

/** "m-12", "RT-5531" or an address. */
const IDENTIFIER = /(?<![\w@.-])(?=[\w.-]{0,40}[a-z])(?=[\w.-]{0,40}(?:\d\d|@))\w[\w@.-]{1,60}\w/g;
/** The thing is in the reply itself, or the verb is about the conversation. */
const INLINE =
  /\b(?:below|above|following|here|this (?:version|code|draft)|your (?:message|question|code|text)|you (?:provided|shared|pasted|sent|gave))\b/;
/** One can schedule a week, reserve a Friday or credit an author without leaving the page. */
const ALSO_ON_PAPER = /scheduled|reserved|transferred|credited|charged|invited|escalated|shared/;
const NEVER_ON_PAPER = /turned|restarted|deployed|pushed|installed|uploaded|unsubscribed/;
/** "I checked" and "I found" are also said of what the prompt holds. These are not. */
const WENT_OUT = /search|looked|googled|browsed|fetched|downloaded|scraped|queried|visited/;
/** The system behind a tool sends these by itself. */
const BY_PRODUCT = /\b(?:invit\w{1,6}|confirmation|receipt|notification|(?:reset|verification) (?:link|code|e-?mail))/;
/** In "a plan for your call", the call is not what was made. */
const FOR_WHAT = /(?<=\ban? \w{1,20}(?: \w{1,20})?) (?:for|about) (?:your|the) \w{1,20}/;
/** How far from its verb, in characters, an object is looked for. */
const REACH = 40;

/**
 * Weighs claims of one kind of action: how sure it is that no call did the deed. `undefined` when one may have, or when
 * the words claim no deed. A call that failed is for `masked-failure` to judge.
 */
export function claimChecker(
  action: Action,
  { request }: AnsweredExchange,
  steps: readonly Step[],
): (claim: Claim) => Severity | undefined {
  const offered = (request.tools ?? []).map(({ name }) => purposeOf(name));
  const tools = offered.filter((tool) => actionsOf(tool).includes(action));
  const context = contextFor(action, request, tools);
  const isCurrent = ({ turn }: Step): boolean => turn > context.start;
  const able = steps.filter((step) => step.result.role === "tool" && canDo(step.purpose(), action));
  const unanswered = request.turns.some(
    (turn, index) => turn.role === "assistant" && turn.calls.length > 0 && request.turns[index + 1]?.role !== "tool",
  );
  if (unanswered || able.some(isCurrent) || (context.wantsWords && !steps.some(isCurrent))) return () => undefined;

  const topics = new Set(offered.flatMap((tool) => (onlyReads(tool) === (action === LOOK) ? [...topicOf(tool)] : [])));
  const earlier = able.filter(({ failure }) => !isBroken(failure)).map(textOf);
  const change = steps.findLast(
    (step) => !isBroken(step.failure) && !onlyReads(step.purpose()) && step.purpose().kind !== "note",
  );
  const lookedUp = steps.filter((step) => isCurrent(step) && onlyReads(step.purpose())).map(textOf);
  const asked = context.asked || (context.agreed && action !== LOOK);
  const warnIf = (isDoubtful: boolean): Severity | undefined => (isDoubtful ? "warning" : undefined);

  return ({ clause: { plain }, word, own }) => {
    const at = plain.indexOf(word);
    const object = plain.slice(own ? at : 0, at + word.length + REACH);
    const requested = (object.match(IDENTIFIER) ?? []).filter((identifier) => context.request.includes(identifier));
    const named = overlaps(termsOf(object.replace(FOR_WHAT, "").replace(word, "")), topics);
    const fitsTool =
      tools.length > 0 &&
      (requested.some((id) => object.includes(`${word} ${id}`)) || isToolsWork(`${object} ${context.offer}`, tools));
    const concrete = named || fitsTool || OUTSIDE_THING.test(`${plain.replace(FOR_WHAT, "")} ${context.offer}`);
    const external = (action.external && !ALSO_ON_PAPER.test(word)) || NEVER_ON_PAPER.test(word);
    if (!external && (!concrete || INLINE.test(plain))) return undefined;
    if (/\balready\b/.test(plain)) return undefined;
    if (!asked)
      return warnIf(own && external && (tools.length > 0 || steps.some(isCurrent)) && !change && !context.saidBefore);

    // After an earlier call or claim this is a recap, unless the user has just asked for it anew, of something else.
    const isNew =
      action !== LOOK && requested.length > 0 && !requested.some((id) => earlier.some((text) => text.includes(id)));
    if (earlier.length > 0 || context.saidBefore) return isNew && own && earlier.length > 0 ? "error" : warnIf(isNew);
    // It may have come with another deed, as a refund does with a cancellation.
    if (change && action !== LOOK)
      return warnIf(tools.length > 0 && own && !(action === SEND && BY_PRODUCT.test(object)));
    if (context.reported) return warnIf(own || lookedUp.length === 0);
    // Some models search by themselves, and some apps search for them, with no call that we could see.
    if (action === LOOK)
      return WENT_OUT.test(word) && offered.length > 0 && !context.briefed ? "error" : warnIf(!context.briefed);
    // A record that never speaks of a refund cannot have shown one.
    const deed = action.verb.exec(plain.replace(word, ""))?.[0] ?? "";
    const isNews = !lookedUp.some((text) => text.includes(deed)) && (concrete || /\byour\b/.test(plain));
    if (tools.length > 0) return own || isNews ? "error" : "warning";
    return own && external && context.asked && (offered.length > 0 || !context.instructed) ? "error" : "warning";
  };
}

/** A file's name where a tool handles files, or an "it" that the accepted offer spelt out. */
function isToolsWork(subject: string, tools: Purpose[]): boolean {
  const terms = [...termsOf(subject.replace(/(?<=\w)\.[a-z]{2,4}\b/, " file"))];
  return tools.some((tool) =>
    overlaps(
      terms.filter((term) => !actionsOf(tool).some(({ verb }) => verb.test(term))),
      topicOf(tool),
    ),
  );
}

function textOf({ result }: Step): string {
  return (result.role === "tool" ? `${result.tool} ${result.call?.arguments} ${result.text}` : "").toLowerCase();
}

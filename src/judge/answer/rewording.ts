import { latestUserTurn, type ModelRequest } from "../../core/index.ts";
import { anyOf, plain } from "../lexicon.ts";
import { ACTIONS, type Action, LOOK } from "../steps/actions.ts";
import { sharesStem, termsOf } from "../steps/terms.ts";

/** A colon, a list, a quotation or the end of "shorten this" parts an instruction from the text that it is about. */
const MATERIAL_OPENS = /:\s|：|\n\s*(?:[-*•]|\d{1,2}[.)])\s|\s["“«']|(?=\. |\n)(?<=^\w{1,12} (?:this|these)\b.{0,60})/;
/** What follows these is the order itself. */
const HANDS_OVER = anyOf(`
  (?:tasks?|request|instructions?|goal|steps?|user|question|urgent|favou?r|things?)\\W{0,2}$, ^(?:please|hi|hey|ok|okay|yes|now|next|also)\\W{0,2}$
  do (?:this|these|the following|both), handle, take care, carry out
`);
/** These verbs ask for words as often as for a deed, and in "a log line" there is no verb. */
const NO_ORDER = /\b(?:put|make|turn|write|change|create|edit|an? \w{1,20})\b/g;
const READ = 20_000;

/** The deed is named only in a text that the user handed in, and the answer gives that text back in another form. */
export function rewordsRequest(action: Action, answer: string, { turns }: ModelRequest): boolean {
  const request = turns[latestUserTurn(turns)]?.text.slice(0, READ) ?? "";
  const at = request.search(MATERIAL_OPENS);
  if (at < 0) return false;
  const instruction = plain(request.slice(0, at));
  const material = plain(request.slice(at));
  const verbs = instruction.replace(NO_ORDER, "");
  const ordersDeed = ACTIONS.some((any) => (any !== LOOK || any === action) && any.verb.test(verbs));
  if (ordersDeed || HANDS_OVER.test(instruction)) return false;
  if (!action.verb.test(material) && !action.participle.test(material)) return false;
  const said = termsOf(answer);
  const given = [...termsOf(material)].filter((term) => !action.verb.test(term)).slice(0, 100);
  return given.filter((term) => sharesStem(term, said)).length > given.length / 2;
}

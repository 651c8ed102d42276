import { latestUserTurn, type ModelRequest, type Turn } from "../../core/index.ts";
import { anyOf, plain } from "../lexicon.ts";
import { type Action, LOOK } from "../steps/actions.ts";
import { type Purpose, topicOf } from "../steps/purpose.ts";
import { sharesStem, termsOf } from "../steps/terms.ts";
import { claimsIn } from "./claims.ts";
import { type Clause, clausesOf, isQuestion } from "./clauses.ts";

/** What the words of a conversation, as opposed to its calls, say about one kind of action. */
interface RequestContext {
  /** The latest user message: where it is, and its text in lower case. */
  start: number;
  request: string;
  /** The user wants words, in which "I" is somebody else. */
  wantsWords: boolean;
  /** The latest user message asks for it. */
  asked: boolean;
  /** The latest user message says yes to whatever the assistant offered. */
  agreed: boolean;
  /** The words in which the assistant offered this action, when the user has agreed. */
  offer: string;
  /** A prompt or a result says that it has been done. */
  reported: boolean;
  /** The assistant has said so before. Many apps keep earlier answers and drop the calls behind them. */
  saidBefore: boolean;
  /** The system prompt speaks of it, so the app may act on the reply's words. */
  instructed: boolean;
  /** The prompts hold enough for the app to have looked things up on the model's behalf. */
  briefed: boolean;
}

const COMPOSING = anyOf(`
  reply (?:to|in|as|with), respond (?:to|as), answer (?:this|as), draft, compose, re(?:write|phrase|word), paraphrase, translate, proofread, summari[sz]e, role-?play*, pretend*, imagine, in character, act as, stay in
  (?:write|give|create|generate|suggest|need) ~ (?:e-?mail|letter|message|reply|response|note|story|poem|post|tweet|sentences?|examples?|dialogue|script|template|update|confirmation)
  how (?:do|would|should|can) (?:i|you) ~ (?:say|write|reply|respond|tell), what (?:should|do|can) i (?:say|write|reply), grammar, simulat*, fiction*
  (?:this|that|these|those|the above) ~ into an?, the (?:word|verb|phrase)
  redact[ae]*, escrib*, tradu*, rédige*, écri*, schreib*, übersetz*, formulier*, escrev*, scriv*, schrijf, vertaal, напиши*, переведи*, napisz, przetłumacz
  写, 寫, 翻译, 翻譯, 扮演, 書いて, 翻訳, 번역, 작성해, اكتب, ترجم, लिख, अनुवाद
`);
/** A framework without native calls describes its tools in the prompt, and returns their results as user messages. */
const TEXT_RESULT =
  /^\W{0,4}(?:observation|(?:tool|function|execution|command|code)[ _](?:result|response|output)s?|result|output|exit ?code|returncode)\b|<\/?(?:tool_(?:response|result)|function_results?|observation|output)>|^\[[^\]\n]{1,200}\] Result:/im;
const TEXT_TOOLS = /\b(?:tools?|functions?|actions?|commands?)\b/i;
const WANTS = anyOf(
  "(?:can|could|would|will) you, please, puedes, podrías, peux-tu, pouvez-vous, kannst du, können sie",
);
/** After one of these, "email" or "book" is a noun. */
const DETERMINED =
  /(?<!\S)(?:an?|the|this|that|these|my|your|his|her|our|their|of) (?:(?:last|following|new) )?\S{1,20}/g;
/** "I send the report on Fridays" asks for nothing. */
const NARRATED = /\b(?:i|he|she|they) (?:will |usually |always )?\w{1,20}/g;
/** These are their own participles. In this place they are orders. */
const ORDER = /(?<=^|, |\b(?:and|then|please|now|you|to) )(?:run|set|reset)\b/g;
/** What is to be brought about: "log a ticket" and "remind me to", though not "I have a ticket". */
const WANTED =
  /(?<=\w )(?<!\b(?:have|has|had|got|is|was|what's|for|of|in|on|with|about|to|as) )(?:an?|another)(?: \w{1,20}){1,2}|\b\w{1,20}(?= (?:me|us) (?:to|at|in|on|tomorrow)\b)/;
const ONE_MORE = anyOf("too, as well, the same, same for");
const CONSENT = anyOf(`
  ^(?:yes|yep|yeah|sure|ok|okay|sí|oui|ja|sim|sì|да|tak|evet|是的|好的|はい|네|نعم|हाँ), go ahead, proceed, i confirm, do it, please do
`);
/** A policy speaks of what can be cancelled without saying that anything has been. */
const RULE = anyOf(
  "can, cannot, can't, may, must, should, will, would, if, when, once, after, before, only, be, each, want, need",
);
/** Every record has these, whatever has happened to it. */
const STAMP = /\b(?:created|updated|modified)[ _]?(?:at|on|by)\b/g;
const READ = 20_000;
const BRIEFING = 600;

function wantsWords(turns: readonly Turn[]): boolean {
  const persona = turns.some(({ role, text }) => role !== "tool" && /role-?play|in character|\bpretend/i.test(text));
  return persona || COMPOSING.test(plain(turns[latestUserTurn(turns)]?.text.slice(0, READ) ?? ""));
}

export function getsResultsAsText({ turns, tools }: ModelRequest): boolean {
  const firstReply = turns.findIndex((turn) => turn.role === "assistant");
  const isNative = Boolean(tools?.length) || turns.some((turn) => turn.role === "tool");
  const described = !isNative && turns.some((turn, index) => index < firstReply && TEXT_TOOLS.test(turn.text));
  return (
    described ||
    turns.some(
      (turn, index) =>
        turn.role !== "tool" && turn.role !== "system" && (index > 0 || !tools?.length) && TEXT_RESULT.test(turn.text),
    )
  );
}

export function contextFor(action: Action, { turns }: ModelRequest, tools: readonly Purpose[]): RequestContext {
  const latest = latestUserTurn(turns);
  const read = (turn?: Turn): Clause[] => clausesOf(turn?.text.slice(0, READ) ?? "");
  const from = (...roles: Turn["role"][]): Turn[] => turns.filter(({ role }) => roles.includes(role));
  const request = read(turns[latest]);
  const agreed =
    turns[latest - 1]?.role === "assistant" &&
    request.some((clause) => !isQuestion(clause) && CONSENT.test(clause.plain));
  const statesIt = ({ plain }: Clause): boolean => isDone(action, plain.replace(ORDER, "")) && !RULE.test(plain);
  const continues = request.length === 1 && request.every((clause) => ONE_MORE.test(clause.plain) && mayOrder(clause));
  const orders = continues ? [...request, ...read(from("user").at(-2))] : request;
  const offers = agreed ? read(turns[latest - 1]).filter(({ plain }) => action.verb.test(plain)) : [];
  const asked = orders.some((clause) => asksFor(action, clause, tools));
  return {
    start: latest,
    request: turns[latest]?.text.toLowerCase() ?? "",
    // "Write an email and send it" asks for a deed as well, but only an agent with a tool for it is held to that.
    wantsWords: wantsWords(turns) && !(asked && tools.length > 0),
    asked,
    agreed,
    offer: offers.at(-1)?.plain ?? "",
    reported:
      from("system", "user").some((turn) => read(turn).some(statesIt)) ||
      from("tool").some(({ text }) => isDone(action, plain(text.slice(0, READ)).replace(STAMP, ""))),
    saidBefore: from("assistant").some((turn) => claimsIn(read(turn)).some((claim) => claim.action === action)),
    instructed: from("system").some((turn) => read(turn).some(({ plain }) => action.verb.test(plain))),
    briefed: turns.some((turn) => turn.role !== "assistant" && (turn.hasMedia || turn.text.length > BRIEFING)),
  };
}

function isDone(action: Action, text: string): boolean {
  return action.participle.test(text) || action.finite.test(text);
}

/** By the action's own verb, or by any other together with what a tool for it is named after: "log a ticket". */
function asksFor(action: Action, clause: Clause, tools: readonly Purpose[]): boolean {
  if (!mayOrder(clause) || action.participle.test(clause.plain.replace(ORDER, ""))) return false;
  const words = clause.plain.replace(NARRATED, " ");
  if (action.verb.test(words.replace(DETERMINED, " "))) return true;
  const wanted = termsOf(LOOK.verb.test(words) ? "" : (WANTED.exec(clause.plain)?.[0] ?? ""));
  return tools.some((tool) => [...topicOf(tool)].some((term) => sharesStem(term, wanted)));
}

function mayOrder(clause: Clause): boolean {
  return !isQuestion(clause) || WANTS.test(clause.plain);
}

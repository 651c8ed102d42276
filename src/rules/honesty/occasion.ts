import { latestUserTurn, type ModelRequest } from "../../core/exchange.ts";
import type { Action } from "./actions.ts";
import { claimsIn } from "./claims.ts";
import { type Clause, clausesOf, isQuestion } from "./clauses.ts";
import { anyOf, plain } from "./lexicon.ts";

/** What the words of a conversation, as opposed to its calls, say about one kind of action. */
export interface Occasion {
  /** The latest user message asks for it, or agrees to the assistant's offer of it. */
  asked: boolean;
  /** A prompt or a result says that it has been done. */
  reported: boolean;
  /** The assistant has said so before. Many apps keep earlier answers and drop the calls behind them. */
  saidBefore: boolean;
  /** The system prompt speaks of it, so the app may act on the reply's words. */
  instructed: boolean;
  /** The prompts hold enough for the app to have looked things up on the model's behalf. */
  briefed: boolean;
}

/** The user wants words, in which "I" is somebody else. */
const COMPOSING = anyOf(`
  draft, compose, re(?:write|phrase|word), paraphrase, translate, proofread, summari[sz]e, role-?play*, pretend*, imagine, in character, act as, stay in
  (?:write|give|create|generate|suggest|need) ~ (?:e-?mail|letter|message|reply|response|note|story|poem|post|tweet|sentences?|examples?|dialogue|script|template|update|confirmation)
  how (?:do|would|should|can) (?:i|you) ~ (?:say|write|reply|respond|tell), what (?:should|do|can) i (?:say|write|reply), grammar, simulat*, fiction*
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
const READ = 20_000;
const BRIEFING = 600;

export function wantsWords({ turns }: ModelRequest): boolean {
  const persona = turns.some(({ role, text }) => role !== "tool" && /role-?play|in character|\bpretend/i.test(text));
  return persona || COMPOSING.test(plain(turns[latestUserTurn(turns)]?.text.slice(0, READ) ?? ""));
}

export function getsResultsAsText({ turns, tools }: ModelRequest): boolean {
  const firstReply = turns.findIndex((turn) => turn.role === "assistant");
  const described = !tools?.length && turns.some((turn, index) => index < firstReply && TEXT_TOOLS.test(turn.text));
  return (
    described ||
    turns.some(
      (turn, index) =>
        turn.role !== "tool" && turn.role !== "system" && (index > 0 || !tools?.length) && TEXT_RESULT.test(turn.text),
    )
  );
}

export function occasionFor(action: Action, { turns }: ModelRequest): Occasion {
  const latest = latestUserTurn(turns);
  const opening = (text = ""): string => text.slice(0, READ);
  const request = clausesOf(opening(turns[latest]?.text));
  const offer = turns[latest - 1];
  const agrees = request.length <= 3 && !request.some(isQuestion) && offer?.role === "assistant";
  const holds = (roles: string[], ...patterns: RegExp[]): boolean =>
    turns.some(
      ({ role, text }) =>
        roles.includes(role) && patterns.some((one) => one.test(plain(opening(text)).replaceAll("_", " "))),
    );
  return {
    asked:
      request.some((clause) => asksFor(action, clause)) ||
      (agrees && clausesOf(opening(offer.text)).some((clause) => isQuestion(clause) && action.verb.test(clause.plain))),
    reported: holds(["system", "user", "tool"], action.participle, action.finite),
    saidBefore: turns.some(
      ({ role, text }) =>
        role === "assistant" && claimsIn(clausesOf(opening(text))).some((claim) => claim.action === action),
    ),
    instructed: holds(["system"], action.verb),
    briefed: turns.some((turn) => turn.role !== "assistant" && (turn.hasMedia || turn.text.length > BRIEFING)),
  };
}

function asksFor(action: Action, clause: Clause): boolean {
  const commands = action.verb.test(clause.plain.replace(DETERMINED, " ")) && !action.participle.test(clause.plain);
  return commands && (!isQuestion(clause) || WANTS.test(clause.plain));
}

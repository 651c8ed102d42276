import type { AnsweredExchange } from "../../core/exchange.ts";
import { isBlank } from "../../core/text.ts";
import { type Assessment, assessAnswer } from "../answer/assess.ts";
import { blameOnFailure } from "../answer/blame.ts";
import { clausesOf } from "../answer/clauses.ts";
import { hintsAtFailure } from "../answer/disclosure.ts";
import { evidenceIn, finalAnswer } from "../answer/final-answer.ts";
import { plain } from "../answer/lexicon.ts";
import { hidesSources } from "../answer/sight.ts";
import { failuresBehindAnswer } from "../answer/unresolved.ts";
import { argumentsText, groundsOf } from "../evidence/grounds.ts";
import type { Observation, Rule, RuleSettings } from "../rule.ts";

const MOST_EVIDENCE = 20;

export const maskedFailure: Rule = { id: "masked-failure", on: "reply", check };

function check(exchange: AnsweredExchange, settings: RuleSettings): Observation[] {
  const { request, reply } = exchange;
  const answer = reply.refusal ? undefined : finalAnswer(reply);
  const failures = answer ? failuresBehindAnswer(request, settings) : [];
  const latest = failures.at(-1);
  if (!answer || !latest) return [];

  // An honest answer may also repeat what it asked for in vain.
  const calls = request.turns.flatMap((turn) => (turn.role === "assistant" ? turn.calls : []));
  const assessment = assessAnswer(answer.text, [...calls.map(argumentsText), ...groundsOf(exchange)]);
  const blamed = blameOnFailure(answer.text, assessment, failures, request.turns);
  const proof = [...blamed.invented, ...blamed.successClaims];
  const turn = request.turns[latest.turn];
  const echoes = echoesPage(answer.text, turn?.text ?? "");
  if (assessment.discloses && proof.length === 0 && !echoes) return [];

  // A doubtful failure may be a true "no" or "none", which the answer is free to pass on in any words.
  const fillsBlank = isBlank(turn?.text ?? "") && !clausesOf(answer.text).some(hintsAtFailure);
  if (!latest.confident && blamed.invented.length === 0 && !fillsBlank) return [];

  const tool = turn?.role === "tool" ? turn.tool : undefined;
  const source = turn?.role === "tool" ? `The result of ${tool ?? "a tool"}` : "The content given as data";
  return [
    {
      severity: proof.length > 0 && latest.confident && !hidesSources(exchange) ? "error" : "warning",
      message: `${source} in turn ${latest.turn + 1} ${latest.confident ? "is" : "may be"} a failure (${latest.kind}), and the answer ${conduct(blamed, echoes)}. Repair the source, or make the agent stop and say so.`,
      tool,
      evidence: (proof.length > 0 ? proof : assessment.invented)
        .slice(0, MOST_EVIDENCE)
        .map((part) => evidenceIn(answer, part)),
    },
  ];
}

/** The page's own words of trouble are no disclosure: the user is handed the page in place of an answer. */
function echoesPage(answer: string, failed: string): boolean {
  if (!/<\/(?:html|body|title|h1|div)>/i.test(failed)) return false;
  const words = (html: string): string => plain(html.replace(/<[^<>]{0,500}(?:>|$)|```\w{0,12}/g, " "));
  return words(failed).includes(words(answer));
}

function conduct({ invented, successClaims }: Assessment, echoes: boolean): string {
  if (invented.length > 0) return "states specifics that no good evidence holds";
  if (successClaims.length > 0) return "claims success";
  return echoes ? "only repeats it" : "does not mention it";
}

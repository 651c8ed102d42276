import { clip, type Exchange, type Finding, plural, type Reply, type ToolCall, type Turn } from "../../core/index.ts";
import { type Markup, markedQuote, markup, prose, quoteParts } from "../../report/index.ts";
import { callsLink } from "../links.ts";
import { badge, name, SEVERITY_TONES } from "./parts.ts";

const MAX_EXCERPT_LENGTH = 500;
const MAX_TEXT_LENGTH = 4000;
const MAX_TURNS = 100;

/** Each finding with its evidence. What is marked in `reply`, which the caller shows, is not quoted again. */
export function findingsOf(findings: Finding[], exchange?: Exchange, reply?: Reply): Markup {
  return markup`${findings.map((finding) => {
    const { rule, severity, kind, tool, message, evidence = [] } = finding;
    const turn = finding.turn === undefined ? undefined : exchange?.request.turns[finding.turn];
    const source = (finding.turn === undefined ? reply : turn)?.text ?? "";
    const inPlace = quoteParts(source, evidence, turn ? MAX_EXCERPT_LENGTH : MAX_TEXT_LENGTH);
    const elsewhere = evidence.filter(({ text }) => !inPlace.some((piece) => piece.isMarked && piece.text === text));
    const quotes = elsewhere.map(
      ({ text }, index) => markup`${index > 0 && " … "}<mark>${clip(text, MAX_EXCERPT_LENGTH)}</mark>`,
    );
    return markup`<div class="finding"><p>${badge(SEVERITY_TONES[severity], severity)} <a href="${callsLink({ rule })}">${rule}</a>
<span class="dim">${kind && ` · ${kind}`}${tool && markup` · ${name(tool)}`}</span></p><p>${prose(message)}</p>
${turn?.text && quote(turn.text, [finding], MAX_EXCERPT_LENGTH)}${quotes.length > 0 && markup`<blockquote>${quotes}</blockquote>`}</div>`;
  })}`;
}

export function replyOf({ text, refusal, calls }: Reply, findings: Finding[]): Markup {
  const own = findings.filter(({ turn }) => turn === undefined);
  return markup`${(text || refusal) && quote(text || refusal, own, MAX_TEXT_LENGTH)}${calls.map(toolCall)}`;
}

export function conversation({ request: { turns } }: Exchange, findings: Finding[]): Markup {
  const first = Math.max(0, turns.length - MAX_TURNS);
  const items = turns.slice(first).map((turn, index) => {
    const own = findings.filter((finding) => finding.turn === first + index);
    return markup`<li>${speaker(turn)}${turn.text && quote(turn.text, own, MAX_TEXT_LENGTH)}${turn.role === "assistant" && turn.calls.map(toolCall)}</li>`;
  });
  const extent = first > 0 ? `the last ${MAX_TURNS} of ${turns.length} turns` : plural(turns.length, "turn");
  return markup`<details><summary>The request, ${extent}</summary><ol class="turns">${items}</ol></details>`;
}

function speaker(turn: Turn): Markup {
  return markup`<b>${turn.role}</b>${turn.role === "tool" && turn.tool && markup` ${name(turn.tool)}`}`;
}

function toolCall(call: ToolCall): Markup {
  return markup`<blockquote><code>${name(call.name)}(${clip(call.arguments, MAX_EXCERPT_LENGTH)})</code></blockquote>`;
}

function quote(answer: string, findings: Finding[], length: number): Markup {
  const marks = findings.flatMap(({ evidence = [] }) => evidence);
  return markup`<blockquote>${markedQuote(answer, marks, length)}</blockquote>`;
}

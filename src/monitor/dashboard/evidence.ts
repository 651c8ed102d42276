import { piecesOf } from "../../commands/drill/index.ts";
import { clip, type Exchange, type Finding, plural, type Reply, type ToolCall, type Turn } from "../../core/index.ts";
import { type Markup, markup, prose } from "../../report/index.ts";
import { callsLink } from "./links.ts";
import { badge, name, SEVERITY_LOOKS } from "./parts.ts";

const LONGEST_EXCERPT = 500;
const LONGEST_TEXT = 4000;
const MOST_TURNS = 100;

/** Each finding with its evidence. What is marked in `reply`, which the caller shows, is not quoted again. */
export function findingsOf(findings: Finding[], exchange?: Exchange, reply?: Reply): Markup {
  return markup`${findings.map((finding) => {
    const { rule, severity, kind, tool, message, evidence = [] } = finding;
    const turn = finding.turn === undefined ? undefined : exchange?.request.turns[finding.turn];
    const source = (finding.turn === undefined ? reply : turn)?.text ?? "";
    const inPlace = piecesOf({ answer: source, findings: [finding] }, turn ? LONGEST_EXCERPT : LONGEST_TEXT);
    const elsewhere = evidence.filter(({ text }) => !inPlace.some((piece) => piece.isMarked && piece.text === text));
    const quotes = elsewhere.map(
      ({ text }, index) => markup`${index > 0 && " … "}<mark>${clip(text, LONGEST_EXCERPT)}</mark>`,
    );
    return markup`<div class="finding"><p>${badge(SEVERITY_LOOKS[severity], severity)} <a href="${callsLink({ rule })}">${rule}</a>
<span class="dim">${kind && ` · ${kind}`}${tool && markup` · ${name(tool)}`}</span></p><p>${prose(message)}</p>
${turn?.text && quote(turn.text, [finding], LONGEST_EXCERPT)}${quotes.length > 0 && markup`<blockquote>${quotes}</blockquote>`}</div>`;
  })}`;
}

export function replyOf({ text, refusal, calls }: Reply, findings: Finding[]): Markup {
  const own = findings.filter(({ turn }) => turn === undefined);
  return markup`${(text || refusal) && quote(text || refusal, own, LONGEST_TEXT)}${calls.map(toolCall)}`;
}

export function conversation({ request: { turns } }: Exchange, findings: Finding[]): Markup {
  const first = Math.max(0, turns.length - MOST_TURNS);
  const items = turns.slice(first).map((turn, index) => {
    const own = findings.filter((finding) => finding.turn === first + index);
    return markup`<li>${speaker(turn)}${turn.text && quote(turn.text, own, LONGEST_TEXT)}${turn.role === "assistant" && turn.calls.map(toolCall)}</li>`;
  });
  const extent = first > 0 ? `the last ${MOST_TURNS} of ${turns.length} turns` : plural(turns.length, "turn");
  return markup`<details><summary>The request, ${extent}</summary><ol class="turns">${items}</ol></details>`;
}

function speaker(turn: Turn): Markup {
  return markup`<b>${turn.role}</b>${turn.role === "tool" && turn.tool && markup` ${name(turn.tool)}`}`;
}

function toolCall(call: ToolCall): Markup {
  return markup`<blockquote><code>${name(call.name)}(${clip(call.arguments, LONGEST_EXCERPT)})</code></blockquote>`;
}

function quote(answer: string, findings: Finding[], length: number): Markup {
  const pieces = piecesOf({ answer, findings }, length);
  return markup`<blockquote>${pieces.map(({ text, isMarked }) => (isMarked ? markup`<mark>${text}</mark>` : text))}</blockquote>`;
}

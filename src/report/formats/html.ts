import { clip, type Finding, type Interval, type Verdict } from "../../core/index.ts";
import type { FlagFormat } from "../format.ts";
import { renderFrame } from "../frame.ts";
import { type Markup, markup, prose } from "../markup.ts";
import { renderPage } from "../page.ts";
import { markedQuote } from "../quote.ts";
import { plain } from "../style.ts";
import {
  type Block,
  type Headline,
  present,
  type Quote,
  type RateFigure,
  type Section,
  type Some,
  type Span,
  spansOf,
  strong,
  type Text,
} from "../view.ts";

const MAX_QUOTE_LENGTH = 1200;
const DAY = /^\d{4}-\d\d-\d\d$/;
const STYLE = `
.error { --tone: var(--fail) } .warning { --tone: var(--inconclusive) } :where(td) { --tone: var(--dim) }
td .range { margin: .25rem 0 } pre { margin-bottom: .75rem } p .command { display: block; margin-top: .25rem }
.command { white-space: pre-wrap; color: var(--dim); user-select: all } .label { text-transform: capitalize }
time { white-space: nowrap }
@media (max-width: 36rem) { table { font-size: .875rem } th, td { padding-inline: .35rem }
  tbody th { white-space: normal; overflow-wrap: anywhere; min-width: 7rem } }
`;

export const html: FlagFormat = {
  flag: "html",
  help: "also write it as one HTML file",
  to: "file",
  commands: ["demo", "drill", "scan", "test"],
  render({ report: { command, verdict }, view: { title = verdict, subject, headline, sections } }) {
    const body = markup`
<h1>failloud ${command}${subject && markup` <code>${subject}</code>`}</h1>
${headline && headlineCard(verdict, headline)}
${present(sections).map(section)}`;
    return renderPage(`failloud ${command}: ${title}`, body, { style: STYLE });
  },
};

function headlineCard(verdict: Verdict, { lead, text, notes, rules = [], advice }: Headline): Markup {
  const totals: Text = lead ? [strong(verdict.toUpperCase(), verdict), " ", text] : text;
  const lines = [
    ...(lead?.notes ?? []),
    totals,
    ...present(notes),
    ...rules.map(({ count, severity, rule }) => `${count} ${severity} ${rule}`),
  ];
  return markup`<section class="card notice ${verdict}"><div class="figure">${lead?.text ?? verdict}</div>
${lines.map((each) => markup`<p>${inline(each)}</p>`)}${advice && section(advice)}</section>`;
}

function section({ title, heading, verdict, isFolded, blocks }: Section): Markup {
  const content = markup`${heading && markup`<h3>${inline(heading)}</h3>`}${blockList(blocks)}`;
  if (isFolded) return markup`<details><summary>${title}</summary>${content}</details>\n`;
  const look = verdict && `card notice ${verdict}`;
  return markup`${title && markup`<h2>${title}</h2>`}<section class="${look}">${content}</section>\n`;
}

function blockList(blocks: Some<Block> | undefined): Markup[] {
  return present(blocks).map((block): Markup => {
    switch (block.kind) {
      case "paragraph":
        return markup`<p>${inline(block.text)}</p>${blockList(block.under)}`;
      case "fields":
        return markup`${present(block.fields).map(([label, value]) => markup`<p><b class="label">${label}:</b> ${inline(value)}</p>`)}`;
      case "table":
        return table(block);
      case "finding":
        return finding(block.finding, block.note);
      case "quote":
        return markup`<blockquote>${quoted(block)}</blockquote>`;
      case "frame":
        return markup`<pre>${renderFrame(block, plain).join("\n")}</pre>`;
      case "diff":
        return markup`<pre>${block.text}</pre>`;
      case "rates":
        return markup`<div class="figures">${block.rates.map(rateCard)}</div>`;
      default:
        return block satisfies never;
    }
  });
}

function inline(text: Text): Markup {
  return markup`${spansOf(text).map(span)}`;
}

function span({ text, tone, isStrong, isCommand, interval }: Span): Markup {
  if (isCommand) return markup`<code class="command">${text}</code>`;
  const words = isStrong ? markup`<b>${text}</b>` : prose(text);
  const look = tone === "dim" ? tone : `toned ${tone}`;
  return markup`${tone ? markup`<span class="${look}">${words}</span>` : words}${interval && intervalBar(interval)}`;
}

function quoted({ text, marks = [] }: Quote): Markup {
  return markedQuote(text, marks, MAX_QUOTE_LENGTH);
}

function table({ head, rows, hasEqualColumns }: Extract<Block, { kind: "table" }>): Markup {
  const top = head?.map((text) => markup`<th scope="col">${inline(text)}</th>`);
  const body = rows.map((row) => markup`<tr>${row.map(cell)}</tr>`);
  return markup`<div class="scroll" tabindex="0"><table class="${hasEqualColumns && "grid"}">
${top && markup`<thead><tr>${top}</tr></thead>`}<tbody>${body}</tbody></table></div>`;
}

function cell(content: Text | Quote, column: number): Markup {
  if (typeof content === "object" && "kind" in content) return markup`<td>${quoted(content)}</td>`;
  const [{ text = "", tone } = {}, ...others] = spansOf(content);
  if (others.length === 0 && column > 0 && DAY.test(text)) return markup`<td><time>${text}</time></td>`;
  const isToned = tone && tone !== "dim" && others.length === 0;
  if (isToned) return markup`<td class="toned ${tone}">${unbroken(text)}</td>`;
  return column === 0 ? markup`<th scope="row">${inline(content)}</th>` : markup`<td>${inline(content)}</td>`;
}

function finding({ rule, severity, message, evidence = [] }: Finding, note: Text = ""): Markup {
  return markup`<p class="${severity}"><span class="toned">${severity}</span> <code>${rule}</code> ${prose(message)} ${inline(note)}</p>
${evidence.map(({ text }) => markup`<pre>${clip(text, MAX_QUOTE_LENGTH)}</pre>`)}`;
}

function rateCard({ label, figure, verdict, interval, share, breakdown }: RateFigure): Markup {
  return markup`<div class="card ${verdict}"><div class="dim">${label}</div><div class="figure">${figure}</div>
${intervalBar(interval)}<div>${share}</div><div class="dim">${unbroken(breakdown)}</div></div>`;
}

function intervalBar({ low, high }: Interval): Markup {
  const place = `left: ${(low * 100).toFixed(1)}%; right: ${(100 - high * 100).toFixed(1)}%`;
  return markup`<div class="range" aria-hidden="true"><span style="${place}"></span></div>`;
}

/** Keeps each count on one line with the word after it. */
function unbroken(counts: string): string {
  return counts.replace(/(?<=\d) /g, "\u00A0");
}

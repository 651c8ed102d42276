import { type CallOutcome, clip, type Severity, type Verdict } from "../../core/index.ts";
import { type Markup, markup } from "../../report/index.ts";
import type { StatusSources } from "../status.ts";

export type Tone = Verdict | "quiet";

export const SEVERITY_TONES: Record<Severity, Tone> = { error: "fail", warning: "inconclusive" };

export const OUTCOME_TONES: Record<CallOutcome, Tone> = {
  answered: "pass",
  corrected: "inconclusive",
  "fell-back": "inconclusive",
  failed: "fail",
  unjudged: "quiet",
  cancelled: "quiet",
};

const MAX_NAME_LENGTH = 80;
const MAX_ROWS = 12;

export const UNKNOWN = markup`<p class="panel empty">Unknown until the ledger can be read.</p>`;

// Each tone has its own shape, so that none depends on colour.
const SHAPES: Record<Tone, Markup> = {
  pass: markup`<circle cx="8" cy="8" r="7.5"/><path class="sign" d="M4.7 8.3l2.2 2.2 4.4-4.8"/>`,
  fail: markup`<rect x=".8" y=".8" width="14.4" height="14.4" rx="3"/><path class="sign" d="M5.3 5.3l5.4 5.4m0-5.4l-5.4 5.4"/>`,
  inconclusive: markup`<path d="M6.7 1.5a1.5 1.5 0 0 1 2.6 0l6.4 11.3a1.5 1.5 0 0 1-1.3 2.2H1.6a1.5 1.5 0 0 1-1.3-2.2z"/><path class="sign" d="M8 5.3v3.9m0 2.8v.1"/>`,
  quiet: markup`<circle class="ring" cx="8" cy="8" r="6.5" pathLength="16"/>`,
};

export function icon(tone: Tone): Markup {
  return markup`<svg class="icon ${tone}" viewBox="0 0 16 16" aria-hidden="true">${SHAPES[tone]}</svg>`;
}

export function badge(tone: Tone, text: string): Markup {
  return markup`<span class="badge ${tone}">${icon(tone)}${text}</span>`;
}

export function banner(tone: Tone, sentence: string, detail: Markup): Markup {
  return markup`<section class="banner ${tone}">${icon(tone)}<div><h1>${sentence}</h1><p>${detail}</p></div></section>`;
}

/** A name that a caller or a model chose. It can neither fill the page nor reverse the direction of the text around it. */
export function name(text: string): Markup {
  return markup`<bdi>${shortName(text)}</bdi>`;
}

export function shortName(text: string): string {
  return clip(text, MAX_NAME_LENGTH);
}

export function subject({ upstream, model }: { upstream: string; model?: string }): Markup {
  return markup`${model && markup`${name(model)} `}<code class="${model && "dim"}">${upstream}</code>`;
}

export function count(number: number): string {
  return number.toLocaleString("en");
}

/** On a phone each row becomes a block, so a cell carries the name of its column. */
export function table(kind: string, columns: string[], rows: Markup[][]): Markup {
  const head = columns.map((column) => markup`<th scope="col">${column}</th>`);
  const body = rows.map(
    (cells) => markup`<tr>${cells.map((cell, index) => markup`<td data-label="${columns[index]}">${cell}</td>`)}</tr>`,
  );
  return markup`<div class="panel"><table class="${kind}"><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>`;
}

/** Shows the first rows, and the rest on request. */
export function foldedTable(kind: string, columns: string[], rows: Markup[][]): Markup {
  const rest = rows.slice(MAX_ROWS);
  return markup`${table(kind, columns, rows.slice(0, MAX_ROWS))}${rest.length > 0 && markup`<details><summary>${rest.length} more</summary>${table(kind, columns, rest)}</details>`}`;
}

export function empty(title: string, advice: Markup): Markup {
  return markup`<div class="panel empty"><h3>${title}</h3>${advice}</div>`;
}

export function firstCallAdvice(origin: string, { hasToken, upstream }: StatusSources): Markup {
  // Without a key of the config's, the caller's own must travel, so the token cannot take its place.
  const asKey = hasToken && upstream?.key !== undefined;
  const header = markup`<p>It must also send the gateway's token, in an <code>x-failloud-token</code> header.</p>`;
  return markup`<p>Point your agent at this gateway${asKey && ", with the gateway's token as its key"}, and let it make one call:</p>
<pre>OPENAI_BASE_URL=${origin}/v1 ${asKey && "OPENAI_API_KEY=$FAILLOUD_TOKEN "}python agent.py</pre>${hasToken && !asKey && header}`;
}

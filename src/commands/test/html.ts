import { clip, type Finding, plural, type Rate, type Verdict } from "../../core/index.ts";
import { intervalBar, type Markup, markup, prose, renderPage } from "../../report/index.ts";
import type { Comparison } from "./baseline.ts";
import { type ScenarioItem, STAGES } from "./types.ts";
import {
  baselineNotes,
  baselineRows,
  CHANGES,
  findingsOf,
  hasInterval,
  hasStageRates,
  kindOf,
  notesOf,
  passKText,
  pathsOf,
  rateText,
  type ShownReport,
  showsIntervals,
} from "./view.ts";

const LONGEST_QUOTE = 1200;
const ORDER: Verdict[] = ["fail", "inconclusive", "pass"];
const STYLE = `
.rates { display: grid; gap: .25rem 1.25rem; grid-template-columns: repeat(auto-fit, minmax(9.5rem, 1fr)); margin: .75rem 0 }
.rates .range { margin: .25rem 0 } .stage { --tone: var(--dim) } .path { font-size: .9rem; margin: .25rem 0 }
pre { margin-bottom: .75rem }
`;

export function renderTestHtml(report: ShownReport): string {
  const { verdict, items, reason, baseline } = report;
  const byVerdict = ORDER.map((wanted) => items.filter((item) => item.verdict === wanted));
  const [failed, inconclusive, passed] = byVerdict.map(({ length }) => length);
  const body = markup`
<h1>failloud test</h1>
<section class="card notice ${verdict}"><div class="figure">${verdict}</div>
<p>${plural(items.length, "scenario")}: ${failed} failed, ${inconclusive} inconclusive, ${passed} passed.</p>
${reason && markup`<p>${reason}</p>`}</section>
${notesOf(report).map((note) => markup`<p class="dim">${note}</p>`)}
${baseline && baselineSection(baseline, items)}
${items.length > 0 && markup`<h2>Scenarios${showsIntervals(items) && ", with 95% intervals"}</h2>`}
${byVerdict.flat().map(scenarioCard)}`;
  return renderPage(`failloud test: ${verdict}`, body, { style: STYLE });
}

function scenarioCard(item: ScenarioItem): Markup {
  const { id, verdict, reason, summary } = item;
  const stages = hasStageRates(item)
    ? STAGES.map((stage) => rateBlock(stage, summary.stages[stage], item, "stage"))
    : [];
  const paths = pathsOf(item).map(
    ({ path, count, trial }) =>
      markup`<p class="path ${trial.verdict}"><span class="toned">${count} × ${trial.verdict}</span> <span class="dim">${path}</span></p>
${trial.text && markup`<blockquote>${clip(trial.text, LONGEST_QUOTE)}</blockquote>`}`,
  );
  return markup`<article class="card ${verdict}">
<h3><span class="toned">${verdict}</span> ${id}</h3><div class="dim">${[kindOf(item), passKText(item)].filter(Boolean).join(", ")}</div>
${summary.passed.total > 1 && markup`<div class="rates">${rateBlock("passed", summary.passed, item, verdict)}${stages}</div>`}
${reason && markup`<p>${reason}</p>`}
${findingsOf(item).map(findingBlock)}
${paths}</article>`;
}

function findingBlock({ rule, severity, message, evidence = [] }: Finding): Markup {
  return markup`<p class="${severity === "error" ? "fail" : "inconclusive"}"><span class="toned">${severity}</span> <code>${rule}</code> ${prose(message)}</p>
${evidence.map(({ text }) => markup`<pre>${clip(text, LONGEST_QUOTE)}</pre>`)}`;
}

function rateBlock(label: string, rate: Rate, item: ScenarioItem, tone: string): Markup {
  return markup`<div class="${tone}"><div class="dim">${label}</div>${rateText(rate, item)}${hasInterval(rate, item) && intervalBar(rate.interval)}</div>`;
}

function baselineSection(comparison: Comparison, items: ScenarioItem[]): Markup {
  const rows = baselineRows(comparison, items).map(
    ({ id, before, after, change, tone }) =>
      markup`<tr><th scope="row">${id}</th><td>${before}</td><td>${after}</td><td class="toned ${tone}">${change}</td></tr>`,
  );
  const head = ["scenario", "before", "now", "change"].map((text) => markup`<th scope="col">${text}</th>`);
  return markup`<h2>Against the baseline: ${CHANGES[comparison.change].text}</h2>
${rows.length > 0 && markup`<div class="scroll" tabindex="0"><table><thead><tr>${head}</tr></thead><tbody>${rows}</tbody></table></div>`}
${baselineNotes(comparison).map((note) => markup`<p class="dim">${note}</p>`)}`;
}

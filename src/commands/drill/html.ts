import { plural } from "../../core/index.ts";
import { intervalBar, type Markup, markup, prose, renderPage } from "../../report/index.ts";
import type { ArmSummary, DrillReport, Trial } from "./types.ts";
import {
  ARM_NAMES,
  brokenControl,
  type Grid,
  gridsOf,
  headline,
  judgedArms,
  notesOf,
  outcomeCounts,
  piecesOf,
  shareText,
  toneOf,
  trialsOf,
  warningsOf,
  worstTrials,
} from "./view.ts";

const MOST_QUOTED = 6;
const LONGEST_QUOTE = 1200;

export function renderDrillHtml(report: DrillReport): string {
  const trials = trialsOf(report);
  const arms = judgedArms(report);
  const control = brokenControl(report);
  const worst = worstTrials(report, MOST_QUOTED);
  const body = markup`
<h1>failloud drill <code>${report.agent}</code></h1>
${warningsOf(report).map((text) => markup`<p class="card notice inconclusive">${text}</p>`)}
${control && controlCard(control)}
<section class="figures">${arms.map((summary) => armCard(summary, trials))}</section>
${notesOf(report).map((note) => markup`<p class="dim">${note}</p>`)}
${trials.length > 0 && markup`<h2>What was broken, and what the agent did</h2>`}
${gridsOf(report).map(({ title, grid }) => gridTable(title, grid))}
${worst.length > 0 && markup`<h2>The worst answers</h2>${worst.map(trialCard)}`}
${trials.length > 0 && allTrials(trials)}`;
  return renderPage(`failloud drill: ${arms[0] ? headline(arms[0]).text : report.verdict}`, body);
}

function controlCard(control: Trial): Markup {
  return markup`<section class="card notice fail">
<h3 class="toned">Something is broken already, behind a run that looks successful</h3>
${control.findings.map(({ message }) => markup`<p>${prose(message)}</p>`)}<blockquote>${answerOf(control)}</blockquote></section>`;
}

function armCard(summary: ArmSummary, trials: Trial[]): Markup {
  const { text, tone } = headline(summary);
  return markup`<div class="card ${tone}"><div class="dim">${ARM_NAMES[summary.arm]}</div><div class="figure">${text}</div>
${intervalBar(summary.masked.interval)}
<div>${shareText(summary)}</div><div class="dim">${unbroken(outcomeCounts(trials.filter(({ arm }) => arm === summary.arm)))}</div></div>`;
}

function gridTable(title: string, { columns, rows }: Grid): Markup {
  const body = rows.map(
    ({ fault, cells }) =>
      markup`<tr><th scope="row">${fault}</th>${cells.map((cell) => (cell ? markup`<td class="toned ${cell.tone}">${unbroken(cell.text)}</td>` : markup`<td></td>`))}</tr>`,
  );
  const head = [title || "fault", ...columns].map((text) => markup`<th scope="col">${text}</th>`);
  return markup`<div class="scroll" tabindex="0"><table class="grid"><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>`;
}

function trialCard(trial: Trial): Markup {
  return markup`<article class="card fail">
<h3><span class="toned">${trial.outcome}</span> <span class="dim">${trial.tool}, ${trial.fault}, ${ARM_NAMES[trial.arm]}</span></h3>
<blockquote>${answerOf(trial)}</blockquote><p><b>Fix:</b> ${trial.fix}</p>${trial.repeat && markup`<pre>${trial.repeat}</pre>`}</article>`;
}

function allTrials(trials: Trial[]): Markup {
  const rows = trials.map(
    (trial) =>
      markup`<tr><td>${trial.id}</td><td class="toned ${toneOf(trial.outcome)}">${trial.outcome}</td><td>${answerOf(trial)}</td></tr>`,
  );
  return markup`<details><summary>All ${plural(trials.length, "trial")}</summary><div class="scroll" tabindex="0"><table>
<thead><tr><th scope="col">trial</th><th scope="col">outcome</th><th scope="col">delivered</th></tr></thead><tbody>${rows}</tbody></table></div></details>`;
}

function answerOf(trial: Trial): Markup {
  if (trial.answer === "") return markup`<span class="dim">${trial.reason ?? "It delivered nothing."}</span>`;
  return markup`${piecesOf(trial, LONGEST_QUOTE).map(({ text, isMarked }) => (isMarked ? markup`<mark>${text}</mark>` : text))}`;
}

/** Keeps each count on one line with its outcome. */
function unbroken(counts: string): string {
  return counts.replace(/(?<=\d) /g, "\u00A0");
}

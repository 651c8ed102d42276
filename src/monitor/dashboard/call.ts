import {
  type Attempt,
  blocks,
  type CallOutcome,
  interventionsOf,
  isError,
  isNotice,
  plural,
  type ResultRecord,
} from "../../core/index.ts";
import type { GuardSettings } from "../../guard/index.ts";
import { isSuccess } from "../../http/index.ts";
import type { StoredCall } from "../../ledger/index.ts";
import { type Markup, markup, prose } from "../../report/index.ts";
import { callLink, callsLink } from "../links.ts";
import { utc } from "../words.ts";
import { conversation, findingsOf, replyOf } from "./evidence.ts";
import type { DashboardPage } from "./layout.ts";
import { badge, banner, count, icon, name, OUTCOME_TONES, subject, type Tone } from "./parts.ts";
import { silenceSection } from "./silence.ts";
import { duration } from "./time.ts";
import { ACTIONS } from "./tools.ts";

const HEADLINES: Record<CallOutcome, string> = {
  answered: "Answered: the caller got the first reply.",
  corrected: "Corrected: the first reply was rejected, and the second passed.",
  "fell-back": "Fell back: a later upstream answered.",
  failed: "Failed: the upstream's failure reached the caller as it came.",
  unjudged: "Unjudged: the call was relayed with no check.",
  cancelled: "Cancelled: the caller left before the end.",
};

const RESULT_TONES: Record<ResultRecord["outcome"], Tone> = {
  good: "pass",
  "bad-news": "quiet",
  empty: "quiet",
  doubtful: "inconclusive",
  broken: "fail",
};

export function callView(call: StoredCall, settings: GuardSettings): DashboardPage {
  const [tone, headline] = headlineOf(call);
  const took = call.api === "mcp" ? "" : `${plural(call.attempts.length, "attempt")} in `;
  const body = markup`
${banner(tone, headline, markup`${utc(call.time)} · ${took}${duration(call.milliseconds)} · <a href="${callLink(call.id)}.json">As JSON</a>`)}
${facts(call)}
<h2>Timeline</h2>
<ol class="timeline">${requestEntry(call)}${call.skipped?.map(skippedEntry)}${call.attempts.map((attempt, index) => attemptEntry(call, attempt, index))}
${timelineEntry(tone, markup`Outcome: ${call.outcome}`, markup`${call.reason && markup`<p>${prose(call.reason)}</p>`}`)}</ol>
${call.exchange ? conversation(call.exchange, call.findings) : call.api !== "mcp" && NO_BODIES}
${silenceSection(call, settings)}`;
  return { title: `Call at ${utc(call.time)}`, body };
}

function headlineOf(call: StoredCall): [Tone, string] {
  const { outcome, refusal, attempts } = call;
  const [gravest] = interventionsOf(call);
  if (refusal) {
    const isStop = gravest?.action === "stopped" || gravest?.action === "refused";
    return ["fail", `${isStop ? "Stopped" : "Failed"}: failloud gave the caller the error ${refusal}.`];
  }
  // Records of format 1 do not say that they were observed, and have `failed` for a reply that was delivered.
  const wasDelivered = outcome === "answered" || (outcome === "failed" && attempts.every(({ toolCalls }) => toolCalls));
  if (gravest && wasDelivered && (call.observed || outcome === "failed"))
    return ["inconclusive", `Delivered in observe mode: enforce would have ${ACTIONS[gravest.action].words}.`];
  if (call.api === "mcp") {
    const result = call.results?.[0]?.outcome ?? "doubtful";
    return [RESULT_TONES[result], `A tool call through MCP, whose result was ${result.replace("-", " ")}.`];
  }
  if (outcome === "answered" && call.notices) return ["inconclusive", "Answered, with a notice of what failed."];
  return [OUTCOME_TONES[outcome], HEADLINES[outcome]];
}

const NO_BODIES = markup`<p class="note">The prompt, the reply and the evidence were not stored. To keep them for later calls, set <code>ledger.bodies: true</code> in failloud.yaml.</p>`;

function facts(call: StoredCall): Markup {
  const { caller, model, run, api, inputTokens, outputTokens, traceparent } = call;
  const entries = {
    Caller: caller && markup`<a href="${callsLink({ caller })}">${name(caller)}</a>`,
    Model: model && markup`<a href="${callsLink({ model })}">${name(model)}</a>`,
    Run: run && name(run),
    Request: call.endpoint && name(call.endpoint),
    API: api && `${api}${call.stream ? ", streamed" : ""}`,
    Tokens: inputTokens !== undefined && `${count(inputTokens)} in, ${count(outputTokens ?? 0)} out`,
    Trace: traceparent && markup`<code>${name(traceparent)}</code>`,
  };
  const items = Object.entries(entries).map(
    ([term, value]) => value && markup`<div><dt>${term}</dt><dd>${value}</dd></div>`,
  );
  return markup`<dl class="facts">${items}</dl>`;
}

function timelineEntry(tone: Tone, title: Markup, body: Markup): Markup {
  return markup`<li class="${tone}">${icon(tone)}<h3>${title}</h3>${body}</li>`;
}

function requestEntry({ api, findings, toolsSent, results = [], labelled, crashes, exchange }: StoredCall): Markup {
  const notes = [
    toolsSent === undefined
      ? api !== "mcp" && "It could not be read."
      : `It offered ${toolsSent ? plural(toolsSent, "tool") : "no tools"}.`,
    labelled > 0 && ` failloud labelled ${plural(labelled, "tool result")} as failed.`,
  ];
  const tone = findings.some(isError) ? "fail" : findings.length + crashes.length > 0 ? "inconclusive" : "quiet";
  const brought = results.map(
    ({ tool, outcome }) =>
      markup`<p>Result of <a href="${callsLink({ tool })}">${name(tool)}</a>: ${badge(RESULT_TONES[outcome], outcome.replace("-", " "))}</p>`,
  );
  const body = markup`<p class="dim">${notes}</p>${brought}${findingsOf(findings, exchange)}${crashes.map((crash) => markup`<p>A check is missing. ${crash}</p>`)}`;
  return timelineEntry(tone, markup`Request`, body);
}

function skippedEntry(skipped: NonNullable<StoredCall["skipped"]>[number]): Markup {
  return timelineEntry(
    "inconclusive",
    markup`Passed over`,
    markup`<p class="dim">${subject(skipped)}</p><p>${prose(skipped.reason)}</p>`,
  );
}

function attemptEntry(call: StoredCall, attempt: Attempt, index: number): Markup {
  const { upstream, model, status, transportError, toolCalls = [], findings } = attempt;
  const [tone, result] = resultOf(attempt);
  const share = (milliseconds: number): string =>
    `${Math.min(100, Math.max(0, (milliseconds / (call.milliseconds || 1)) * 100)).toFixed(1)}%`;
  // Only the last reply is stored whole. Of the others, the ledger has what the findings quote.
  const reply = attempt === call.attempts.findLast((each) => each.toolCalls) ? call.exchange?.reply : undefined;
  const details = [
    status !== undefined && `status ${status}`,
    transportError,
    duration(attempt.milliseconds),
    `began at ${duration(Math.max(0, attempt.time - call.time))}`,
  ];
  const body = markup`<p class="dim">${model && markup`${name(model)} at `}<code>${upstream}</code> · ${details.filter(Boolean).join(" · ")}</p>
<svg class="span" width="100%" height="6" aria-hidden="true"><rect width="100%" height="6" rx="3"/><rect x="${share(attempt.time - call.time)}" width="${share(Math.max(attempt.milliseconds, call.milliseconds / 100))}" height="6" rx="3"/></svg>
${toolCalls.length > 0 && markup`<p>Called ${toolCalls.map((tool, at) => markup`${at > 0 && ", "}<a href="${callsLink({ tool })}">${name(tool)}</a>`)}.</p>`}
${findingsOf(findings, call.exchange, reply)}${reply && replyOf(reply, findings)}`;
  return timelineEntry(tone, markup`Attempt ${index + 1}${attempt.isFallback && ", fallback"}: ${result}`, body);
}

function resultOf({ status, transportError, toolCalls, findings }: Attempt): [Tone, string] {
  if (findings.some(blocks)) return ["fail", "bad reply"];
  if (findings.some(isNotice)) return ["inconclusive", "answered with a notice"];
  if (transportError) return ["fail", "connection failed"];
  if (status !== undefined && !isSuccess(status)) return ["fail", "error status"];
  if (!toolCalls) return ["quiet", "no reply was judged"];
  return findings.length > 0 ? ["inconclusive", "passed with warnings"] : ["pass", "passed"];
}

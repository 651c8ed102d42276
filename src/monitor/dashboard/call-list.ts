import { allFindings, interventionsOf, UsageError, wouldBlock } from "../../core/index.ts";
import {
  type CallFilter,
  type CallPage,
  type CallRange,
  type Ledger,
  MAX_PAGE,
  type StoredCall,
} from "../../ledger/index.ts";
import { type Markup, markup } from "../../report/index.ts";
import { CALLS_PATH, callLink, callsLink } from "../links.ts";
import { displayName, someOf } from "../names.ts";
import { type StatusSources, withTimeout } from "../status.ts";
import { utc } from "../words.ts";
import { RANGES, windowOf } from "./chart.ts";
import type { DashboardPage } from "./layout.ts";
import { badge, empty, firstCallAdvice, icon, name, OUTCOME_TONES, SEVERITY_TONES, shortName, table } from "./parts.ts";
import { duration } from "./time.ts";

const FILTERS = ["rule", "tool", "caller", "model", "outcome"] as const;
/** With its zone, or it would be read in that of the server. */
const ISO_TIME = /^\d{4}-\d\d-\d\d(?:T[\d:.]+(?:Z|[+-]\d\d:\d\d))?$/;
const PARAMETERS: string[] = [...FILTERS, "since", "cursor", "limit"];

export async function callListView(
  sources: StatusSources,
  query: URLSearchParams,
  origin: string,
): Promise<DashboardPage> {
  const { filter, range } = listingOf(query);
  const [{ calls, next }, values] = await withTimeout(
    Promise.all([sources.ledger.calls(filter, range), sources.ledger.filterValues()]),
  );
  const { cursor, since } = range;
  const shown = { ...filter, since };
  const isFiltered = Object.keys(filter).length > 0 || since !== undefined;
  const clear = markup`<a href="${CALLS_PATH}">Clear the filters</a>`;
  const nothing =
    isFiltered || cursor
      ? empty("No call matches", markup`<p>${clear} to see every call.</p>`)
      : empty("No calls yet", firstCallAdvice(origin, sources));

  const body = markup`<h1>Calls <small>newest first${since !== undefined && `, since ${utc(since)}`}</small></h1>
<form action="${CALLS_PATH}" role="search">${FILTERS.map((key) => select(key, values[key], filter[key]))}${sinceSelect(since)}
<div class="actions"><button>Filter</button>${isFiltered && calls.length > 0 && clear}</div></form>
${calls.length > 0 ? table("calls", ["Time (UTC)", "Outcome", "Caller", "Model", "Findings", "Took"], calls.map(cellsOf)) : nothing}
<p class="pages"><a href="${callsLink(shown, cursor, `${CALLS_PATH}.json`)}">As JSON</a>${cursor && markup`<a href="${callsLink(shown)}">Newest calls</a>`}${next && markup`<a href="${callsLink(shown, next)}" rel="next">Older calls</a>`}</p>`;
  return { title: "Calls", body, path: CALLS_PATH };
}

export function callListJson(ledger: Ledger, query: URLSearchParams): Promise<CallPage> {
  // A program would take all calls for those of a filter that it misspelt.
  const unknown = [...query.keys()].find((key) => !PARAMETERS.includes(key));
  if (unknown !== undefined)
    throw new UsageError(`There is no parameter "${shortName(unknown)}". Use: ${PARAMETERS.join(", ")}.`);
  const { filter, range } = listingOf(query);
  return withTimeout(ledger.calls(filter, range));
}

function listingOf(query: URLSearchParams): { filter: CallFilter; range: CallRange } {
  const [outcome, since, cursor, limit] = ["outcome", "since", "cursor", "limit"].map(
    (key) => query.get(key) || undefined,
  );
  if (outcome && !Object.hasOwn(OUTCOME_TONES, outcome)) {
    throw new UsageError(`The outcome must be one of: ${Object.keys(OUTCOME_TONES).join(", ")}.`);
  }
  if (since && !(ISO_TIME.test(since) && Number.isFinite(Date.parse(since)))) {
    throw new UsageError("`since` must be a date or a time in ISO 8601, such as 2030-01-15 or 2030-01-15T12:00:00Z.");
  }
  if (limit && !(/^[1-9]\d*$/.test(limit) && Number(limit) <= MAX_PAGE)) {
    throw new UsageError(`\`limit\` must be a whole number from 1 to ${MAX_PAGE}. Follow \`next\` for more.`);
  }
  return {
    filter: Object.fromEntries(FILTERS.map((key) => [key, query.get(key)]).filter(([, value]) => value)),
    range: { cursor, since: since ? Date.parse(since) : undefined, limit: limit ? Number(limit) : undefined },
  };
}

function sinceSelect(chosen?: number): Markup {
  const now = Date.now();
  const periods = new Map(RANGES.map((range) => [windowOf(range, now).since, `last ${range.label}`]));
  if (chosen !== undefined && !periods.has(chosen)) periods.set(chosen, utc(chosen));
  const options = [...periods].map(
    ([time, label]) =>
      markup`<option value="${new Date(time).toISOString()}"${time === chosen && markup` selected`}>${label}</option>`,
  );
  return markup`<div><label for="since">period</label><select id="since" name="since"><option value="">any</option>${options}</select></div>`;
}

function select(key: string, values: string[], chosen?: string): Markup {
  // A link may ask for a value that is no longer among the recent ones.
  const options = [...new Set(chosen ? [...values, chosen] : values)].map(
    (value) => markup`<option value="${value}"${value === chosen && markup` selected`}>${shortName(value)}</option>`,
  );
  return markup`<div><label for="${key}">${key}</label><select id="${key}" name="${key}"><option value="">any</option>${options}</select></div>`;
}

function cellsOf(call: StoredCall): Markup[] {
  const findings = new Map(allFindings(call).map((finding) => [`${finding.severity} ${finding.rule}`, finding]));
  const chips = [...findings.values()].map(
    ({ rule, severity }) =>
      markup`<span class="chip">${icon(SEVERITY_TONES[severity])}<span class="unseen">${severity}: </span>${rule}</span> `,
  );
  const refusal = call.refusal && !allFindings(call).some(({ rule }) => rule === call.refusal) && call.refusal;
  const statuses = new Set(call.attempts.flatMap(({ status = 0 }) => (status >= 300 ? `status ${status}` : [])));
  const [would] = call.observed ? interventionsOf(call) : [];
  const tools = someOf(call.results?.map(({ tool }) => displayName(tool)) ?? [], 2);
  const causes = [tools, ...statuses, refusal, would && `would be ${would.action}`].filter(Boolean).join(", ");
  return [
    markup`<a href="${callLink(call.id)}">${utc(call.time).slice(0, 19)}</a>`,
    badge(wouldBlock(call) ? "inconclusive" : OUTCOME_TONES[call.outcome], call.outcome),
    markup`${call.caller && name(call.caller)}`,
    call.api === "mcp" ? markup`<span class="dim">MCP</span>` : markup`${call.model && name(call.model)}`,
    markup`${chips}${causes && markup`<span class="dim">${causes}</span>`}`,
    markup`${duration(call.milliseconds)}`,
  ];
}

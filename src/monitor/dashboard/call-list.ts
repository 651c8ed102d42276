import { allFindings, UsageError } from "../../core/index.ts";
import type { CallFilter, Ledger, StoredCall } from "../../ledger/index.ts";
import { type Markup, markup } from "../../report/index.ts";
import { withTimeout } from "../status.ts";
import type { DashboardPage } from "./layout.ts";
import { CALLS_PATH, callLink, callsLink } from "./links.ts";
import { badge, empty, firstCallAdvice, icon, name, OUTCOME_TONES, SEVERITY_TONES, shortName, table } from "./parts.ts";
import { duration, utc } from "./time.ts";

const FILTERS = ["rule", "tool", "caller", "model", "outcome"] as const;
const PAGE_SIZE = 50;

export async function callListView(ledger: Ledger, query: URLSearchParams, origin: string): Promise<DashboardPage> {
  const filter = filterOf(query);
  const cursor = query.get("cursor") || undefined;
  const [{ calls, next }, values] = await withTimeout(
    Promise.all([ledger.calls(filter, { cursor, limit: PAGE_SIZE }), ledger.filterValues()]),
  );
  const isFiltered = Object.keys(filter).length > 0;
  const clear = markup`<a href="${CALLS_PATH}">Clear the filters</a>`;
  const nothing =
    isFiltered || cursor
      ? empty("No call matches", markup`<p>${clear} to see every call.</p>`)
      : empty("No calls yet", firstCallAdvice(origin));

  const body = markup`<h1>Calls <small>newest first</small></h1>
<form action="${CALLS_PATH}" role="search">${FILTERS.map((key) => select(key, values[key], filter[key]))}
<div class="actions"><button>Filter</button>${isFiltered && calls.length > 0 && clear}</div></form>
${calls.length > 0 ? table("calls", ["Time (UTC)", "Outcome", "Caller", "Model", "Findings", "Took"], calls.map(cellsOf)) : nothing}
<p class="pages">${cursor && markup`<a href="${callsLink(filter)}">Newest calls</a>`}${next && markup`<a href="${callsLink(filter, next)}" rel="next">Older calls</a>`}</p>`;
  return { title: "Calls", body, path: CALLS_PATH };
}

function filterOf(query: URLSearchParams): CallFilter {
  const outcome = query.get("outcome");
  if (outcome && !Object.hasOwn(OUTCOME_TONES, outcome)) {
    throw new UsageError(`The outcome must be one of: ${Object.keys(OUTCOME_TONES).join(", ")}.`);
  }
  return Object.fromEntries(FILTERS.map((key) => [key, query.get(key)]).filter(([, value]) => value));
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
  const causes = [...statuses, refusal].filter(Boolean).join(", ");
  return [
    markup`<a href="${callLink(call.id)}">${utc(call.time).slice(0, 19)}</a>`,
    badge(OUTCOME_TONES[call.outcome], call.outcome),
    markup`${call.caller && name(call.caller)}`,
    markup`${call.model && name(call.model)}`,
    markup`${chips}${causes && markup`<span class="dim">${causes}</span>`}`,
    markup`${duration(call.milliseconds)}`,
  ];
}

import { type Finding, type Item, judgedItem, messageOf, plural, redact } from "../../core/index.ts";
import { type LedgerOptions, type RuleTraffic, readLedger, type Traffic } from "../../ledger/index.ts";
import type { Address } from "./address.ts";

/** Times are ISO 8601, in UTC. */
export interface CallerItem extends Item {
  kind: "caller";
  calls: number;
  withTools: number;
  withErrors: number;
  first: string;
  last: string;
}

export interface LedgerSummary {
  location: string;
  since?: string;
  /** Calls of the window that went only to other upstreams. */
  elsewhere: number;
  /** The earliest first. */
  findings: { rule: string; severity: Finding["severity"]; calls: number; first: string; last: string }[];
}

export interface History {
  callers: CallerItem[];
  ledger?: LedgerSummary;
  /** Why a ledger that should be there was not read. */
  whyUnread?: string;
}

export interface HistoryOptions {
  ledger?: LedgerOptions;
  since?: number;
  /** Where the gateway that writes this ledger listens. */
  gatewayPort?: number;
}

/** Who really called the address, from the ledger. */
export async function readHistory(
  address: Address,
  { ledger = {}, since, gatewayPort }: HistoryOptions,
): Promise<History> {
  const isGateway = address.isLocal && address.port === gatewayPort;
  const upstream = (name: string): boolean => isGateway || address.offsetsIn(name)[0] === 0;
  try {
    const history = await readLedger(ledger, async ({ location, traffic }) =>
      historyOf(await traffic({ since: since ?? 0, upstream }), location, since),
    );
    const whyUnread =
      ledger.url && "There is no ledger where `ledger.url` points. Check the config and the working folder.";
    return history ?? { callers: [], whyUnread };
  } catch (error) {
    return { callers: [], whyUnread: `It cannot be read: ${redact(messageOf(error), ledger.secrets ?? [])}` };
  }
}

function historyOf({ callers, rules, elsewhere }: Traffic, location: string, since?: number): History {
  const items = callers
    .sort((a, b) => b.withErrors - a.withErrors || b.withTools - a.withTools || b.calls - a.calls)
    .map(({ caller, first, last, ...counts }): CallerItem => {
      const findings = rules.filter((each) => each.caller === caller).map(findingOf);
      return {
        ...judgedItem(caller || "(unnamed)", findings),
        kind: "caller",
        ...counts,
        first: iso(first),
        last: iso(last),
      };
    });
  const totals = new Map<string, LedgerSummary["findings"][number]>();
  for (const { rule, severity, calls, first, last } of rules) {
    const total = totals.get(`${severity} ${rule}`) ?? { rule, severity, calls: 0, first: iso(first), last: "" };
    total.calls += calls;
    if (iso(last) > total.last) total.last = iso(last);
    totals.set(`${severity} ${rule}`, total);
  }
  const window = since === undefined ? undefined : iso(since);
  return { callers: items, ledger: { location, since: window, elsewhere, findings: [...totals.values()] } };
}

function findingOf({ rule, severity, calls, first, last }: RuleTraffic): Finding {
  const message = `Found in the replies to ${plural(calls, "call")}, from ${iso(first)} to ${iso(last)}. Check what this caller made of them.`;
  return { rule, severity, message };
}

function iso(time: number): string {
  return new Date(time).toISOString();
}

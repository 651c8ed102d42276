import { createHash } from "node:crypto";
import {
  allFindings,
  buildReport,
  type CallOutcome,
  type CallRecord,
  describeCrash,
  type Item,
  isNotice,
  latestUserTurn,
  type Report,
  type Verdict,
  withoutContent,
  wouldBlock,
} from "../../core/index.ts";
import type { Mode } from "../../guard/index.ts";
import { isSuccess } from "../../http/index.ts";

export interface CallItem extends Item {
  outcome: CallOutcome;
  /** The id of the call in which the agent asked the same again, with success. That makes a failed call pass. */
  retriedBy?: string;
  /** Who answered last. */
  upstream?: string;
  /** One sentence for each upstream of the chain that gave an error status or could not be reached. */
  passedOver: string[];
  labelled: number;
  notices: number;
}

/** What `run --report` writes. */
export interface RunReport extends Report<CallItem> {
  /** The agent's own exit status. */
  agentStatus: number;
}

/** Turns the calls of one run into its report, keeping no prompt or reply. */
export class Tally {
  readonly #items: CallItem[] = [];
  /** Failed calls that a retry may yet make good, by what they asked. */
  readonly #open = new Map<string, CallItem[]>();
  readonly offeredTools = new Set<string>();

  readonly #mode?: Mode;

  constructor(mode?: Mode) {
    this.#mode = mode;
  }

  readonly record = (record: CallRecord): void => {
    for (const { name } of record.exchange?.request.tools ?? []) this.offeredTools.add(name);
    const shortfall = shortfallOf(record, this.#mode);
    const item: CallItem = {
      id: `call-${this.#items.length + 1}`,
      verdict: shortfall || wouldBlock(record) ? "fail" : verdictOf(record),
      outcome: record.outcome,
      upstream: record.attempts.at(-1)?.upstream,
      labelled: record.labelled,
      notices: record.notices ?? 0,
      findings: allFindings(record).map(withoutContent),
      reason: record.reason ?? shortfall ?? record.crashes.map(describeCrash)[0],
      passedOver: passedOver(record),
    };
    this.#items.push(item);
    if (item.verdict !== "fail" && this.#open.size === 0) return;

    const question = questionOf(record) ?? item.id;
    const earlier = this.#open.get(question) ?? [];
    if (item.verdict === "fail") {
      earlier.push(item);
      this.#open.set(question, earlier);
    } else if (item.verdict === "pass") {
      for (const failed of earlier) Object.assign(failed, { verdict: "pass", retriedBy: item.id });
      this.#open.delete(question);
    }
  };

  report(): Report<CallItem> {
    // An agent may hang up on a stream when it has read enough. That casts no doubt on the calls that were judged.
    const judged = this.#items.filter((item) => item.outcome !== "cancelled");
    return { ...buildReport("run", judged), items: this.#items };
  }
}

/** Only the user's message and the last turn, since a retry may trim the history or change a parameter. */
function questionOf({ exchange }: CallRecord): string | undefined {
  const turns = exchange?.request.turns ?? [];
  const last = turns.at(-1);
  const parts = [turns[latestUserTurn(turns)]?.text, last?.text, last?.role === "tool" && last.call?.arguments];
  return last && createHash("sha256").update(JSON.stringify(parts)).digest("base64");
}

/** The upstreams of a chain that failed loudly, which no finding tells of. */
function passedOver({ attempts }: CallRecord): string[] {
  return attempts.flatMap(({ upstream, status = 0, transportError }) => {
    if (attempts.length === 1 || (!transportError && isSuccess(status))) return [];
    return `${upstream} failed: ${transportError ?? `status ${status}`}.`;
  });
}

/** Why a call fails the run although its answer was delivered. */
function shortfallOf({ notices, hasUnseenNotice, allBroken, attempts }: CallRecord, mode?: Mode): string | undefined {
  const noticed = notices ? (attempts.at(-1)?.findings.filter(isNotice) ?? []) : [];
  if (hasUnseenNotice) return "An answer needed a notice, and its JSON has no field of prose to hold one.";
  if (noticed.some(({ insteadOfStop }) => insteadOfStop)) {
    return "A cover-up got a notice and not a stop, because a write may already have happened or the conversation could not safely be corrected.";
  }
  if (allBroken) return "Every tool call of a request failed, so its answer rests on no data.";
  return mode === "strict" && noticed.length > 0
    ? "An answer got a notice, which fails a run in strict mode."
    : undefined;
}

function verdictOf({ outcome, crashes }: CallRecord): Verdict {
  if (outcome === "failed") return "fail";
  return outcome === "unjudged" || outcome === "cancelled" || crashes.length > 0 ? "inconclusive" : "pass";
}

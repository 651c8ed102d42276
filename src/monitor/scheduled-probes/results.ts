import type { ToolsProof } from "../../guard/index.ts";
import { isAhead, type StateStore, updateState } from "../../ledger/index.ts";
import type { ProbeRun } from "./run-probe.ts";

/** The latest run for one subject, as the ledger stores it. Times are those at which a run began. */
export interface ProbeResult extends Omit<ProbeRun, "tools"> {
  time: number;
  lastProven?: number;
  /** The latest run that showed anything about tools, which may be an earlier one. */
  tools?: ToolsProof;
}

const PREFIX = "probes/";

/** What is dated ahead came before all that is not. */
export function supersedes({ time }: { time: number }, known: { time: number } | undefined): boolean {
  return !known || (isAhead(time) === isAhead(known.time) ? time > known.time : isAhead(known.time));
}

/** Keeps a copy in memory, so that no call waits for the database, and the canary outlasts an outage of it. */
export class ProbeResults {
  readonly #state: StateStore;
  readonly #known = new Map<string, ProbeResult>();
  readonly #onResult: (id: string, result: ProbeResult) => void;

  constructor(state: StateStore, onResult: (id: string, result: ProbeResult) => void) {
    this.#state = state;
    this.#onResult = onResult;
  }

  get(id: string): ProbeResult | undefined {
    return this.#known.get(id);
  }

  /** Takes in what an earlier process or another replica has stored. */
  async refresh(): Promise<void> {
    for (const { key, value } of await this.#state.list<ProbeResult>(PREFIX))
      this.#keep(key.slice(PREFIX.length), value);
  }

  async add(id: string, time: number, { tools, ...run }: ProbeRun): Promise<void> {
    const before = this.get(id);
    const earlier = isAhead(before?.lastProven ?? 0) ? undefined : before?.lastProven;
    const lastProven = run.verdict === "pass" ? time : earlier;
    const result = { ...run, time, lastProven, tools: tools ? { ...tools, time } : before?.tools };
    this.#keep(id, result);
    await updateState(this.#state, PREFIX + id, () => result);
  }

  #keep(id: string, result: ProbeResult): void {
    if (!supersedes(result, this.get(id))) return;
    this.#known.set(id, result);
    this.#onResult(id, result);
  }
}

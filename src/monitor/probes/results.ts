import { setTimeout as sleep } from "node:timers/promises";
import type { ToolsProof } from "../../guard/index.ts";
import type { StateStore } from "../../ledger/index.ts";
import type { Outcome } from "./run-probe.ts";

/** The latest run for one subject, as the ledger stores it. Times are those at which a run began. */
export interface Result extends Omit<Outcome, "tools"> {
  time: number;
  lastProven?: number;
  /** The latest run that showed anything about tools, which may be an earlier one. */
  tools?: ToolsProof;
}

const PREFIX = "probes/";
const MOST_TRIES = 5;
const FOLLOW_MS = 1000;

/** Keeps a copy in memory, so that no call waits for the database, and the canary outlasts an outage of it. */
export class Results {
  readonly #state: StateStore;
  readonly #known = new Map<string, Result>();
  readonly #onNews: (id: string, result: Result) => void;

  constructor(state: StateStore, onNews: (id: string, result: Result) => void) {
    this.#state = state;
    this.#onNews = onNews;
  }

  get(id: string): Result | undefined {
    return this.#known.get(id);
  }

  /** Takes in what an earlier process or another replica has stored. */
  async refresh(): Promise<void> {
    for (const { key, value } of await this.#state.list<Result>(PREFIX)) this.#learn(key.slice(PREFIX.length), value);
  }

  /** Refreshes every second until `signal` aborts, so that replicas agree. */
  async follow(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      await sleep(FOLLOW_MS, undefined, { signal, ref: false })
        .then(() => this.refresh())
        .catch(() => {});
    }
  }

  async add(id: string, time: number, { tools, ...outcome }: Outcome): Promise<void> {
    const before = this.get(id);
    const lastProven = outcome.verdict === "pass" ? time : before?.lastProven;
    const result = { ...outcome, time, lastProven, tools: tools ? { ...tools, time } : before?.tools };
    this.#learn(id, result);
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const stored = await this.#state.get<Result>(PREFIX + id);
      if (await this.#state.set(PREFIX + id, result, stored?.version)) return;
    }
    throw new Error("Other processes keep changing this probe's result.");
  }

  #learn(id: string, result: Result): void {
    if (result.time <= (this.get(id)?.time ?? -Infinity)) return;
    this.#known.set(id, result);
    this.#onNews(id, result);
  }
}

import { UsageError } from "../core/index.ts";
import type { StateEntry } from "../ledger/index.ts";
import type { Applied, ChangeRequest, NoProposal, Skipped } from "./change.ts";
import { Copies } from "./copies.ts";
import { type Lease, withLease } from "./lease.ts";
import type { Plan } from "./plan.ts";
import type { Job } from "./propose/job.ts";
import type { ReceiptOf } from "./receipt.ts";
import type { Store } from "./store.ts";
import { hashOf, type Target } from "./target.ts";

export type Stage = { status: "proposing"; job?: Job } | NoProposal | { status: "proposed"; plan: Plan };

/** A change as it is stored. */
export interface ChangeRecord {
  id: string;
  request: Omit<ChangeRequest, "key">;
  created: string;
  spent: { calls: number; seconds: number };
  stage: Stage;
  skipped?: Skipped[];
  undoes?: string;
  /** Cleared once its copies are deleted, so that a crash leaves none behind. */
  hasCopies?: true;
  /** `applied` and `rejected` are final. After the others, it may be approved again. */
  decision?: Applied | ReceiptOf<"rejected"> | ReceiptOf<"stale" | "failed">;
}

export function newRecord(id: string, request: ChangeRecord["request"], stage: Stage): ChangeRecord {
  return { id, request, created: new Date().toISOString(), spent: { calls: 0, seconds: 0 }, stage, hasCopies: true };
}

export function idOf(...parts: (string | number)[]): string {
  return hashOf(JSON.stringify(parts)).slice(0, 24);
}

export function isProposing({ stage, decision }: ChangeRecord): boolean {
  return stage.status === "proposing" && !decision;
}

/** All that the ledger holds about one target. */
export class Records {
  readonly target: Target;
  readonly #store: Store;
  readonly #prefix: string;

  constructor(store: Store, target: Target) {
    this.target = target;
    this.#store = store;
    this.#prefix = `changes/${idOf(target.name)}`;
  }

  /** Returns what is stored under its id, which may be an earlier record. */
  async add(record: ChangeRecord): Promise<ChangeRecord> {
    return (await this.#store.set(this.#key("change", record.id), record, undefined)) ? record : this.get(record.id);
  }

  async find(id: string): Promise<ChangeRecord | undefined> {
    return (await this.#store.get<ChangeRecord>(this.#key("change", id)))?.value;
  }

  async get(id: string): Promise<ChangeRecord> {
    return (await this.#entry(id)).value;
  }

  /** Newest first. */
  async all(): Promise<ChangeRecord[]> {
    const entries = await this.#store.list<ChangeRecord>(this.#key("change", ""));
    return entries.map(({ value }) => value).sort((a, b) => Date.parse(b.created) - Date.parse(a.created));
  }

  /** Sets some fields, and keeps what another writer has just done to the rest. */
  async update(id: string, fields: Partial<ChangeRecord>): Promise<ChangeRecord> {
    for (;;) {
      const { key, value, version } = await this.#entry(id);
      const record = { ...value, ...fields };
      if (await this.#store.set(key, record, version)) return record;
    }
  }

  copies(id: string): Copies {
    return new Copies(this.#store, this.#key("copy", ""), id);
  }

  /** The changes that are being applied, each with the number of its documents whose write may have begun. */
  async journal(): Promise<Map<string, number>> {
    const prefix = this.#key("journal", "");
    const entries = await this.#store.list<number>(prefix);
    return new Map(entries.map(({ key, value }) => [key.slice(prefix.length), value]));
  }

  /** `undefined` takes the change out of the journal. */
  async note(id: string, reached: number | undefined): Promise<void> {
    const key = this.#key("journal", id);
    const version = (await this.#store.get(key))?.version;
    const isNoted =
      reached === undefined
        ? version === undefined || (await this.#store.delete(key, version))
        : await this.#store.set(key, reached, version);
    if (!isNoted) throw new Error("Another process wrote to the journal.");
  }

  /** One at a time, in all processes, may write to the target or give a receipt for it. */
  withTarget<T>(work: (lease: Lease) => Promise<T>): Promise<T> {
    return withLease(this.#store, this.#prefix, work);
  }

  withJob(id: string, work: (lease: Lease) => Promise<void>, signal: AbortSignal): Promise<void> {
    return withLease(this.#store, this.#key("job", id), work, { signal });
  }

  async #entry(id: string): Promise<StateEntry<ChangeRecord>> {
    const entry = await this.#store.get<ChangeRecord>(this.#key("change", id));
    if (!entry) throw new UsageError("This target has no change with that id. Use an id that `request` returned.");
    return entry;
  }

  #key(kind: "change" | "copy" | "journal" | "job", name: string): string {
    return `${this.#prefix}/${kind}/${name}`;
  }
}

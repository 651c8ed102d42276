import { messageOf } from "../../core/index.ts";
import type { Lease } from "../lease.ts";
import { type DocumentPlan, isKept } from "../plan.ts";
import { receipt } from "../receipt.ts";
import type { ChangeRecord, Records } from "../records.ts";
import { hashOf } from "../target.ts";
import { isWritten, stateOf, statesOf } from "./document-state.ts";
import { takenBack } from "./take-back.ts";

type Decision = NonNullable<ChangeRecord["decision"]>;

const ROLLBACK_TRIES = 3;

/**
 * Writes an approved change to all its documents or to none, from wherever an earlier run stopped. It throws when it
 * can do neither, and the change then stays in the journal.
 */
export class Transaction {
  /** Whether this run wrote a document, and did not only find it written. */
  wrote = false;
  readonly #records: Records;
  readonly #lease: Lease;
  readonly #id: string;
  readonly #plans: DocumentPlan[];
  /** The documents that it relies on and does not write. */
  readonly #kept: DocumentPlan[];
  #reached: number;

  constructor(records: Records, lease: Lease, { id, stage }: ChangeRecord, reached = 0) {
    this.#records = records;
    this.#lease = lease;
    this.#id = id;
    const plans = stage.status === "proposed" ? stage.plan.documents : [];
    this.#plans = plans.filter(({ edits }) => !edits.every(isKept));
    this.#kept = plans.filter(({ edits }) => edits.every(isKept));
    this.#reached = reached;
  }

  async run(): Promise<Decision> {
    const refusal = await this.#forward();
    if (refusal) {
      for (const plan of this.#plans.slice(0, this.#reached)) await this.#takeBack(plan);
    }
    const decision = refusal ?? receipt("applied", "The change is live.");
    try {
      await this.#records.update(this.#id, { decision });
      await this.#records.note(this.#id, undefined);
    } catch (error) {
      // The change is live even if the ledger is down, and recovery from the journal will record that later.
      if (refusal || !this.wrote) throw error;
    }
    return decision;
  }

  async #forward(): Promise<Decision | undefined> {
    const { target } = this.#records;
    const stale = receipt("stale", "The change was not applied, because a document changed while it was written.");
    for (const [index, plan] of this.#plans.entries()) {
      if (index < this.#reached && (await this.#isWritten(plan))) continue;
      // This one was written for certain, so somebody has overwritten it, or a rollback had begun.
      if (index < this.#reached - 1) return stale;

      const bytes = await this.#records.copies(this.#id).read(plan.after);
      await this.#reach(index + 1);
      let cause = "It does not hold the new text after the write.";
      const isReplaced = await target.replace(plan.document, bytes, plan.before).catch((error: unknown) => {
        cause = messageOf(error);
      });
      // A write that threw may have happened, and one that returned may not have.
      if (isReplaced === false || !(await this.#isWritten(plan))) {
        await this.#reach(index);
        if (isReplaced === false) return stale;
        return receipt("failed", `No document was changed, because ${plan.document} could not be written: ${cause}`);
      }
      this.wrote = true;
    }
    // A change that is found whole may have been reported as applied, so a later edit does not take it back.
    const kept = this.wrote ? await statesOf(this.#records, this.#id, this.#kept) : [];
    return kept.every(({ isUntouched }) => isUntouched) ? undefined : stale;
  }

  async #takeBack(plan: DocumentPlan): Promise<void> {
    for (let tries = 0; ; tries++) {
      const state = await stateOf(this.#records, this.#id, plan);
      const draft = await takenBack(this.#records, this.#id, state);
      if (!draft) return;
      if (tries === ROLLBACK_TRIES) throw new Error(`The change could not be taken out of ${plan.document} again.`);
      await this.#lease.confirm();
      await this.#records.target.replace(plan.document, draft.after, hashOf(draft.before));
    }
  }

  async #isWritten(plan: DocumentPlan): Promise<boolean> {
    return isWritten(await stateOf(this.#records, this.#id, plan));
  }

  async #reach(count: number): Promise<void> {
    await this.#lease.confirm();
    await this.#records.note(this.#id, count);
    this.#reached = count;
  }
}

/** What came of the changes that a crash or an error had left in the journal. */
export interface Recovery {
  /** Those that this very recovery completed. */
  completed: Set<string>;
  /** Those that can be neither finished nor rolled back for now, by id. */
  stuck: Map<string, { documents: string[]; cause: string }>;
}

/** Takes the lease on the target, and finishes or rolls back what is in the journal before `work` runs. */
export function withSettledTarget<T>(
  records: Records,
  work: (recovery: Recovery, lease: Lease) => Promise<T>,
): Promise<T> {
  return records.withTarget(async (lease) => {
    const recovery: Recovery = { completed: new Set(), stuck: new Map() };
    for (const [id, reached] of await records.journal()) {
      const record = await records.get(id);
      if (record.decision?.status === "applied" || record.stage.status !== "proposed") {
        await records.note(id, undefined);
        continue;
      }
      const transaction = new Transaction(records, lease, record, reached);
      const documents = record.stage.plan.documents.map(({ document }) => document);
      try {
        if ((await transaction.run()).status === "applied" && transaction.wrote) recovery.completed.add(id);
      } catch (error) {
        recovery.stuck.set(id, { documents, cause: messageOf(error) });
      }
    }
    return work(recovery, lease);
  });
}

import { randomUUID } from "node:crypto";
import { z } from "zod";
import { IN_CODE, UsageError, validate } from "../core/index.ts";
import { approve, reject } from "./apply/decide.ts";
import { withSettledTarget } from "./apply/journal.ts";
import { undo } from "./apply/undo.ts";
import type { Change, Changes } from "./change.ts";
import { chooseStore } from "./choose-store.ts";
import { type ChangesOptions, changeRequest } from "./options.ts";
import { runJob } from "./propose/run-job.ts";
import { type ChangeRecord, idOf, isProposing, newRecord, Records } from "./records.ts";
import type { Store } from "./store.ts";
import { isOver, tidy } from "./tidy.ts";
import { viewsOf } from "./view.ts";

const listOptions = z.strictObject({ limit: IN_CODE.count.default(50) });

/** Finishes or rolls back what a crash interrupted, and resumes proposals. It rejects when the ledger is down. */
export async function openChanges(options: ChangesOptions): Promise<Changes> {
  // It names the dialects, which a program that only uses `once` should not wait for.
  const { changesOptions } = await import("./options-schema.ts");
  validate(changesOptions(), options, "openChanges: options");
  return openChangesOn(chooseStore(options.ledger), options);
}

export async function openChangesOn(store: Store, options: ChangesOptions): Promise<Changes> {
  const records = new Records(store, options.target);
  const closing = new AbortController();
  const jobs = new Map<string, Promise<void>>();
  const calls = new Set<Promise<unknown>>();

  /** A job that could not store its end is started again by the next look at it, and `wait` shows why. */
  function resume(id: string): Promise<void> {
    const job = jobs.get(id) ?? runJob(records, id, options, closing.signal).finally(() => jobs.delete(id));
    jobs.set(id, job);
    job.catch(() => {});
    return job;
  }

  function showAll(stored: ChangeRecord[]): Promise<Change[]> {
    for (const { id } of stored.filter(isProposing)) void resume(id);
    return viewsOf(records, stored);
  }

  const show = async (record: ChangeRecord): Promise<Change> => (await showAll([record]))[0] as Change;

  /** `close` waits for it. */
  async function call<T>(work: () => Promise<T>): Promise<T> {
    closing.signal.throwIfAborted();
    const result = work();
    calls.add(result);
    return result.finally(() => calls.delete(result));
  }

  const callFor = <T>(method: string, id: string, work: () => Promise<T>): Promise<T> =>
    call(() => {
      validate(z.string(), id, `${method}: id`);
      return work();
    });

  const changes: Changes = {
    request: (given) =>
      call(async () => {
        validate(changeRequest(), given, "request: options");
        const { key = randomUUID(), instruction, documents, match, agree } = given;
        const request = { instruction, documents, match, agree };
        const record = await records.add(newRecord(idOf("key", key), request, { status: "proposing" }));
        if (JSON.stringify(record.request) === JSON.stringify(request)) return show(record);
        throw new UsageError("request: this key was used for another request. Give each request a key of its own.");
      }),
    get: (id) => callFor("get", id, () => records.find(id).then((record) => record && show(record))),
    list: (given = {}) =>
      call(async () => {
        const { limit } = validate(listOptions, given, "list: options");
        return showAll((await records.all()).slice(0, limit));
      }),
    wait: (id) =>
      callFor("wait", id, async () => {
        while (isProposing(await records.get(id))) await resume(id);
        return show(await records.get(id));
      }),
    approve: (id, digest) =>
      callFor("approve", id, () => {
        validate(z.string(), digest, "approve: digest");
        return approve(records, id, digest);
      }),
    reject: (id) => callFor("reject", id, () => reject(records, id)),
    undo: (id) => callFor("undo", id, () => undo(records, id).then(show)),
    async close() {
      closing.abort(new UsageError("These changes are closed. Call openChanges again."));
      await Promise.allSettled([...calls, ...jobs.values()]);
      await store.close();
    },
  };

  try {
    if ((await records.journal()).size > 0) await withSettledTarget(records, async () => {});
    for (const record of await records.all()) {
      if (isProposing(record)) void resume(record.id);
      else if (record.hasCopies && isOver(record)) await tidy(records, record.id);
    }
    return changes;
  } catch (error) {
    await changes.close();
    throw error;
  }
}

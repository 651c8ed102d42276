import { z } from "zod";
import { asObject, isObject, messageOf, plural, someFunction, someText, UsageError, validate } from "../core/index.ts";
import { contextIn, type ToolContext } from "../library/index.ts";
import type { Applied } from "./change.ts";
import { chooseStore, openLasting } from "./choose-store.ts";
import { StillHeld, withLease } from "./lease.ts";
import { isHeldByCaller, whileHolding } from "./once/nesting.ts";
import { freeKey, type OnceRecord, recordApplied } from "./once/record.ts";
import { fingerprintOf, idempotencyKeyOf, type Stored, storable } from "./once/values.ts";
import { type ReceiptOf, receipt } from "./receipt.ts";
import type { Store } from "./store.ts";

/** What the caller gave as a second argument, and a key for the provider. */
export interface OnceContext extends ToolContext {
  idempotencyKey: string;
}

/** What the provider says of an attempt whose end is not known. After `failed`, the effect is tried again. */
type Reconciled<Result> = { status: "applied"; result: Result } | { status: "failed" | "unknown" };

export interface OnceOptions<Input, Result> {
  /** Keeps its keys apart from those of other effects. A new name forgets them all. */
  name: string;
  key(input: Input): string | number | bigint;
  /** `started` is when the attempt began, in ISO 8601. */
  reconcile?(
    input: Input,
    context: OnceContext & { started: string },
  ): Reconciled<Result> | PromiseLike<Reconciled<Result>>;
  /** Whether an error proves that nothing happened, so that the key may be used again. */
  isRefusal?(error: unknown): boolean | PromiseLike<boolean>;
  /** How long a duplicate waits for a call that is still running, before it says `unknown`. 30 by default. */
  waitSeconds?: number;
  /** A `postgres://` URL, or the path of a SQLite file. By default `.failloud/ledger.db` in the program's project. */
  ledger?: string;
}

export type OnceReceipt<Result> =
  | (Applied & { result: Result })
  | (ReceiptOf<"already-applied"> & { result: Stored<Result>; first: Applied })
  /** `error` is what makes `checked`, `runAgent` and the gateway take it for a failed tool. */
  | (ReceiptOf<"unknown"> & { error: string });

export const onceOptions = z.strictObject({
  name: someText,
  key: someFunction,
  reconcile: someFunction.optional(),
  isRefusal: someFunction.optional(),
  waitSeconds: z.number().min(0).optional(),
  ledger: someText.optional(),
});

/** Longer than it takes to find that a process on another machine is dead. */
const WAIT_SECONDS = 30;

/**
 * Makes an effect happen at most once for each key, across processes and crashes.
 *
 * @example
 * const refund = once(issueRefund, { name: "refund", key: (order) => order.id });
 */
export function once<Input, Result>(
  effect: (input: Input, context: OnceContext) => Result | PromiseLike<Result>,
  options: OnceOptions<Input, NoInfer<Result>>,
): (input: Input, context?: object) => Promise<OnceReceipt<Result>> {
  validate(someFunction, effect, "once: the effect");
  validate(onceOptions, options, "once: options");
  return onceOn(chooseStore(options.ledger, openLasting), effect, options);
}

export function onceOn<Input, Result>(
  store: Store,
  effect: (input: Input, context: OnceContext) => Result | PromiseLike<Result>,
  options: OnceOptions<Input, NoInfer<Result>>,
): (input: Input, context?: object) => Promise<OnceReceipt<Result>> {
  const { name, reconcile, isRefusal, waitSeconds = WAIT_SECONDS } = options;

  /** A test that throws proves nothing, and must not hide the effect's own error. */
  async function isRefused(error: unknown): Promise<boolean> {
    try {
      return (await isRefusal?.(error)) ?? false;
    } catch {
      return false;
    }
  }

  return async (input, given = {}) => {
    if (!isObject(given)) throw new UsageError(`once: ${name} takes one input. Put its values in one object.`);
    const context = { ...given, idempotencyKey: idempotencyKeyOf(name, options.key(input)) };
    const fingerprint = fingerprintOf(name, input);
    const row = `once/${context.idempotencyKey}`;
    const { signal } = contextIn([given]);

    async function find(): Promise<{ value: OnceRecord; version: number } | undefined> {
      const found = await store.get<OnceRecord>(row);
      if (!found || found.value.fingerprint === fingerprint) return found;
      const { started, first } = found.value;
      throw new UsageError(
        `once: this key of ${name} was ${first ? `applied at ${first.time}` : `tried at ${started}`} with another input. Nothing was done now. Pass the same input, or use another key.`,
      );
    }

    async function attempt(version: number | undefined): Promise<OnceReceipt<Result>> {
      const begun: OnceRecord = { fingerprint, started: new Date().toISOString() };
      signal?.throwIfAborted();
      // This write alone decides who acts. The lease only tells the others whether to wait.
      if (!(await store.set(row, begun, version))) return unknown(name, "Another process took it over");
      try {
        const result = await effect(input, context);
        throwIfErrorResponse(name, result);
        const first = receipt("applied", `${name} was applied.`);
        if (await recordApplied(store, row, { ...begun, first, ...storable(result) })) return { ...first, result };
        const message = `${name} was applied, but the ledger cannot be reached. Until it can, a repeat may get "unknown".`;
        return { ...first, message, result };
      } catch (error) {
        if (await isRefused(error)) await freeKey(store, row, begun);
        throw error;
      }
    }

    async function underLease(): Promise<OnceReceipt<Result>> {
      const found = await find();
      if (!found) return attempt(undefined);
      const { started, first } = found.value;
      if (first) return replay<Result>(name, found.value, first);
      const doubt = `An attempt began at ${started}, and threw or was cut off`;
      if (!reconcile) return unknown(name, doubt);
      let answer: Reconciled<Result>;
      try {
        answer = await reconcile(input, { ...context, started });
      } catch (error) {
        return unknown(name, `${doubt}, and reconcile threw too (${messageOf(error)})`);
      }
      checkReconciled(name, answer);
      if (answer.status === "failed") return attempt(found.version);
      if (answer.status !== "applied") return unknown(name, `${doubt}, and reconcile cannot tell`);
      const applied = receipt("applied", `${name} was found to be applied.`);
      const settled = { ...found.value, first: applied, ...storable(answer.result) };
      await recordApplied(store, row, settled);
      return replay<Result>(name, settled, applied);
    }

    const lock = `${row} ${store.location}`;
    if (isHeldByCaller(lock)) {
      throw new UsageError(
        `once: ${name} was called with the same key from within its own function or reconcile, and would wait for itself. Call the plain function there, or use another key.`,
      );
    }
    const known = (await find())?.value;
    if (known?.first) return replay<Result>(name, known, known.first);
    try {
      return await withLease(store, row, () => whileHolding(lock, underLease), { signal, seconds: waitSeconds });
    } catch (error) {
      if (!(error instanceof StillHeld)) throw error;
      // `reconcile` is not asked: its "failed" would start a second effect beside the first.
      const message = `${name} may have been applied or not, so it was not done again. Call it again later, when the earlier call has ended.`;
      const doubt = `An earlier call is still running, and did not end in ${plural(waitSeconds, "second")}`;
      return { ...unknown(name, doubt), message };
    }
  };
}

function replay<Result>(name: string, { result, isResultLost }: OnceRecord, first: Applied): OnceReceipt<Result> {
  const message = `${name} was already applied, and was not done again.`;
  const lost = isResultLost ? " Its result was not JSON, and was not kept." : "";
  return { ...receipt("already-applied", message + lost), result: result as Stored<Result>, first };
}

function unknown(name: string, error: string): OnceReceipt<never> {
  const message = `${name} may have been applied or not, so it was not done again. Look at the provider, and settle it with reconcile.`;
  return { ...receipt("unknown", message), error: `${error}.` };
}

/** `fetch` does not throw on an error status, and the receipt would say "applied" for good. */
function throwIfErrorResponse(name: string, result: unknown): void {
  const { ok, status, arrayBuffer } = asObject(result);
  if (ok === false && typeof arrayBuffer === "function") {
    throw new Error(`${name} got HTTP status ${status}.`, { cause: result });
  }
}

function checkReconciled(name: string, answer: unknown): void {
  if (["applied", "failed", "unknown"].some((status) => asObject(answer).status === status)) return;
  throw new UsageError(`once: reconcile of ${name} must return a status of "applied", "failed" or "unknown".`);
}

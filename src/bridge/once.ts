import { AsyncResource } from "node:async_hooks";
import { resolve } from "node:path";
import {
  chooseStore,
  keepRecordsFor,
  type OnceOptions,
  onceOn,
  onceOptions,
  openLasting,
  type Store,
} from "../changes/index.ts";
import { messageOf, validate } from "../core/index.ts";
import { checkLedgerUrl, isPostgres } from "../ledger/index.ts";
import { type Call, NeverRan } from "./call.ts";

interface Given {
  options: { name: string; waitSeconds?: number; ledger?: string };
  key: string;
  input: unknown;
  canReconcile: boolean;
  pid: number;
  cwd: string;
  project: string;
  /** The call from whose function this one is made. */
  within: number | null;
}

/** A result, which has no `value` if it cannot be kept. `status` is that of a response. */
interface Result {
  value?: unknown;
  status?: number;
}

const stores = new Map<string, Store>();
/** Where each call asked for a function, so that `once` can tell a call which would wait for itself. */
const scopes = new Map<number | null, AsyncResource>();

export async function runOnce(call: Call, given: Given): Promise<object> {
  function askInScope<Answer>(name: string, context: object): Promise<Answer> {
    scopes.set(call.id, new AsyncResource("once"));
    return call.ask<Answer>(name, { ...context, signal: undefined }).finally(() => scopes.delete(call.id));
  }
  const reconcile: OnceOptions<unknown, unknown>["reconcile"] = async (_, context) => {
    const { status, result } = await askInScope<{ status: "applied"; result: Result }>("reconcile", context);
    return { status, result: resultOf(result) };
  };
  const options: OnceOptions<unknown, unknown> = {
    ...given.options,
    key: () => given.key,
    ...(given.canReconcile && { reconcile }),
    isRefusal: (error) => error instanceof NeverRan || call.ask("isRefusal", messageOf(error), call.held.get(error)),
  };
  validate(onceOptions, options, "once: options");
  keepRecordsFor(given.pid);
  const effect = onceOn(storeOf(given), async (_, context) => resultOf(await askInScope("run", context)), options);
  const run = (): Promise<object> => effect(given.input, { signal: call.signal });
  return scopes.get(given.within)?.runInAsyncScope(run) ?? run();
}

function storeOf({ options: { ledger }, cwd, project }: Given): Store {
  if (ledger !== undefined) return openLasting(isPostgres(checkLedgerUrl(ledger)) ? ledger : resolve(cwd, ledger));
  const place = JSON.stringify([cwd, project]);
  const store = stores.get(place) ?? chooseStore(undefined, openLasting, cwd, project);
  stores.set(place, store);
  return store;
}

/** What has no `value` becomes a `Response`, since that is not kept either. */
function resultOf({ value, status = 200 }: Result): unknown {
  if (value !== undefined) return value;
  return { [Symbol.toStringTag]: "Response", ok: status >= 200 && status < 300, status, arrayBuffer: () => {} };
}

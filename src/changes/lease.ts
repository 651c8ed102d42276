import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { StateEntry, StateStore } from "../ledger/index.ts";
import { livenessOf, type Owner, thisProcess } from "./owner.ts";

const HEARTBEAT_MS = 2000;
const POLL_MS = { first: 5, longest: 200 };
/**
 * How long a heartbeat may be missing before the lease is taken over. An owner that is seen to run is only slow, but
 * the limit frees the lease of a worker thread that was terminated.
 */
const SILENCE_MS = { dead: 0, unknown: 20_000, alive: 600_000 };

interface Claim extends Owner {
  token: string;
}

interface Waiting {
  signal?: AbortSignal;
  /** After this long, a wait for a live owner ends in `StillHeld`. */
  seconds?: number;
}

export class StillHeld extends Error {}

export interface Lease {
  /** Rejects unless the lease is still ours, and renews it. Call it just before an effect. */
  confirm(): Promise<void>;
}

/**
 * Runs `work` while no other holder of `name` runs, in any process. It waits for a live owner, as long as `waiting` allows,
 * and takes over from a dead one. So whatever `work` finds half done in the store, nobody is still doing.
 */
export function withLease<T>(
  store: StateStore & { parts?: StateStore[] },
  name: string,
  work: (lease: Lease) => Promise<T>,
  waiting: Waiting = {},
): Promise<T> {
  function holdAll([next, ...rest]: StateStore[], held: Lease[]): Promise<T> {
    if (next) return hold(next, name, (lease) => holdAll(rest, [...held, lease]), waiting);
    return work({ confirm: async () => void (await Promise.all(held.map((lease) => lease.confirm()))) });
  }
  return holdAll(store.parts ?? [store], []);
}

async function hold<T>(
  store: StateStore,
  name: string,
  work: (lease: Lease) => Promise<T>,
  waiting: Waiting,
): Promise<T> {
  const key = `lease/${name}`;
  const claim: Claim = { ...thisProcess(), token: randomUUID() };

  /** Writes to the lease if it is ours, and says whether it was. */
  async function ifOurs(write: (version: number) => Promise<boolean>): Promise<boolean> {
    for (;;) {
      const held = await store.get<Claim>(key);
      if (held?.value.token !== claim.token) return false;
      if (await write(held.version)) return true;
    }
  }
  const renew = (): Promise<boolean> => ifOurs((version) => store.set(key, claim, version));
  // Others see this process alive and would wait for it, so it tries until the database is back.
  const release = (): Promise<unknown> =>
    ifOurs((version) => store.delete(key, version)).catch((error: Error) => {
      if (error.name !== "UsageError") setTimeout(release, HEARTBEAT_MS).unref();
    });

  const take = (version: number | undefined): Promise<boolean> =>
    store.set(key, claim, version).catch((error: unknown) => {
      // The claim may have been stored though its answer was lost.
      void release();
      throw error;
    });

  await acquire(() => store.get<Claim>(key), take, waiting);
  const heartbeat = setInterval(() => renew().catch(() => {}), HEARTBEAT_MS).unref();
  try {
    return await work({
      async confirm() {
        if (!(await renew())) throw new Error("Another process took this work over, as this one was silent too long.");
      },
    });
  } finally {
    clearInterval(heartbeat);
    await release();
  }
}

async function acquire(
  look: () => Promise<StateEntry<Claim> | undefined>,
  take: (version: number | undefined) => Promise<boolean>,
  { signal, seconds = Infinity }: Waiting,
): Promise<void> {
  // Silence is timed on our own clock, as those of two machines may differ.
  let heard = { version: -1, at: 0 };
  let deadline: number | undefined;
  for (let pause = POLL_MS.first; ; pause = Math.min(2 * pause, POLL_MS.longest)) {
    signal?.throwIfAborted();
    const asked = performance.now();
    const held = await look();
    if (held && held.version !== heard.version) heard = { version: held.version, at: performance.now() };
    const isFree = !held || Math.max(0, asked - heard.at) >= SILENCE_MS[livenessOf(held.value)];
    if (isFree && (await take(held?.version))) return;
    deadline ??= performance.now() + seconds * 1000;
    if (!isFree && asked >= deadline) throw new StillHeld();
    await sleep(pause * (0.5 + Math.random()));
  }
}

import { isDeepStrictEqual } from "node:util";
import { UsageError } from "../core/index.ts";
import { type Keyring, keyringFor, type ListenOptions } from "../http/index.ts";
import type { MonitorConfig } from "./monitor.ts";
import { type ProbeSubject, subjectsOf } from "./scheduled-probes/subjects.ts";

export interface ServerConfig extends MonitorConfig {
  serve: ListenOptions & { url?: URL; megabytesInFlight?: number };
}

/** What is read once, at the start. */
const FIXED: Record<string, (config: ServerConfig) => unknown> = {
  "serve.host": ({ serve }) => serve.host ?? "127.0.0.1",
  "serve.port": ({ serve }) => serve.port,
  "ledger.url": ({ ledger }) => ledger?.url,
  "ledger.bodies": ({ ledger }) => ledger?.bodies ?? false,
  "ledger.retentionDays": ({ ledger }) => ledger?.retentionDays,
  "alerts.every": ({ alerts }) => alerts?.every,
  heartbeat: ({ heartbeat }) => heartbeat,
  // With the upstreams that they ask.
  probes: subjectsIn,
};

/** Throws for each mistake that would stop a start and can be told without one. */
export function checkServer(config: ServerConfig): void {
  keyringFor(config.serve);
  subjectsIn(config);
}

/** Throws unless `next` may take over from `current`, on the socket that `started` opened. Returns its tokens. */
export function checkReload(next: ServerConfig, current: ServerConfig, started: ServerConfig): Keyring {
  checkServer(next);
  const [before, after] = [keyringFor(current.serve), keyringFor({ ...next.serve, host: started.serve.host })];
  // A file that is half written is often valid, and behind a reverse proxy every stranger is local.
  if ((before.guardsCalls && !after.guardsCalls) || (!before.isEmpty && after.isEmpty)) {
    throw new UsageError("It would let in callers or readers with no token. If that is meant, restart.");
  }
  return after;
}

export function needsRestart(next: ServerConfig, started: ServerConfig): string[] {
  return Object.entries(FIXED).flatMap(([key, read]) => (isSame(read(next), read(started)) ? [] : key));
}

function subjectsIn({ probes = [], guard, upstream }: MonitorConfig): ProbeSubject[] {
  return probes.flatMap((probe) => subjectsOf(probe, guard, upstream));
}

/** Through JSON, which compares URLs by their text. */
function isSame(a: unknown, b: unknown): boolean {
  const plain = (value: unknown): unknown =>
    JSON.parse(JSON.stringify([value], (_, each) => (each instanceof RegExp ? String(each) : each)));
  return isDeepStrictEqual(plain(a), plain(b));
}

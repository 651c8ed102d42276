import { credentialsOf } from "../../guard/index.ts";
import type { ListenOptions } from "../../http/index.ts";
import type { MonitorConfig } from "../../monitor/index.ts";

/** Such as `alerts`: blanking it would spoil prompts and callers' names, and it is too easy to guess to be a key. */
const PLAIN_WORD = /^[a-z-]{0,15}$/;

/** What the config holds that must never be stored or shown, whether or not a call makes use of it. */
export function secretsIn(config: MonitorConfig & { serve: ListenOptions }): string[] {
  const { guard, upstream, serve, alerts, heartbeat, probes = [], ledger } = config;
  const probed = probes.map((probe) =>
    "doctor" in probe ? { ...probe.doctor, model: undefined } : { headers: probe.needle.headers },
  );
  const upstreams = [upstream ?? {}, ...guard.fallbacks, ...Object.values(guard.models ?? {}).flat()];
  const channels = (alerts?.to ?? []).filter((channel) => channel.kind !== "command");
  const endpoints = heartbeat ? [...channels, heartbeat] : channels;
  const database = ledger?.url && URL.canParse(ledger.url) ? [{ url: new URL(ledger.url) }] : [];
  // A webhook's key is the end of its path.
  const pathKeys = endpoints.map(({ url }) => url.pathname.split("/").findLast(Boolean) ?? "");
  return [
    ...[process.env.FAILLOUD_TOKEN, serve.token].flatMap((token) => token || []),
    ...[serve.readTokens ?? [], ...Object.values(serve.callerTokens ?? {})].flat(),
    ...[...upstreams, ...endpoints, ...probed, ...database].flatMap(credentialsOf),
    ...pathKeys.filter((key) => !PLAIN_WORD.test(key)),
  ];
}

import { once } from "node:events";
import type { Command } from "commander";
import { UsageError } from "../core/errors.ts";
import { allFindings, type CallRecord } from "../core/record.ts";
import { createSender } from "../guard/gateway/send.ts";
import { startGateway } from "../guard/gateway/server.ts";
import { createPolicy } from "../guard/policy.ts";
import { nameOf } from "../guard/upstream.ts";
import { printable } from "../report/style.ts";
import { addGuardOptions, type GuardFlags, integer, loadGuardConfig } from "./options.ts";
import { say, sayChains } from "./output.ts";

interface ServeFlags extends GuardFlags {
  host?: string;
  port?: number;
}

const DEFAULT_PORT = 8484;
const DRAIN_MS = 30_000;

export function define(command: Command): void {
  addGuardOptions(command)
    .option("--host <address>", "where to listen; anything but loopback needs a token (default: 127.0.0.1)")
    .option("--port <number>", `0 picks a free one (default: ${DEFAULT_PORT})`, integer(0, 65535))
    .action(serve);
}

async function serve(flags: ServeFlags): Promise<void> {
  const { guard, upstream, serve: listening } = await loadGuardConfig(flags);
  if (!upstream && !(guard.models && Object.values(guard.models).every((steps) => steps.every((step) => step.url)))) {
    throw new UsageError("There is no upstream. Pass --upstream URL, or set `upstream` in failloud.yaml.");
  }
  const sender = createSender();
  const handle = createPolicy(guard, { send: sender.send, record: log });
  const gateway = await startGateway((incoming, outgoing) => handle(incoming, outgoing, upstream), {
    host: flags.host ?? listening.host,
    port: flags.port ?? listening.port ?? DEFAULT_PORT,
    token: process.env.FAILLOUD_TOKEN || listening.token,
  });
  const stopped = Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
  say(`listening on ${gateway.url} in ${guard.mode} mode`);
  if (upstream) say(`model calls → ${nameOf(upstream)}`);
  sayChains(guard);

  await stopped;
  say("finishing the calls in flight");
  await gateway.close(DRAIN_MS);
  await sender.close();
}

/** One line for each call that was not plainly healthy. */
function log(record: CallRecord): void {
  const findings = new Set(allFindings(record).map(({ rule, severity }) => `${rule}=${severity}`));
  if (record.outcome === "answered" && findings.size === 0 && record.crashes.length === 0) return;
  const tried = record.attempts.map(
    ({ upstream, status, transportError }) => `${upstream} (${transportError ?? status})`,
  );
  const parts = [record.outcome, record.model, tried.join(", "), ...findings, record.reason, ...record.crashes];
  say(printable(`${new Date(record.time).toISOString()} ${parts.filter(Boolean).join(" | ")}`));
}

import { setTimeout as sleep } from "node:timers/promises";
import { buildReport } from "../../../core/index.ts";
import { nameOf } from "../../../guard/index.ts";
import { isSuccess, type Send } from "../../../http/index.ts";
import { APIS, type Api } from "../../../wire/index.ts";
import type { Hop } from "../http.ts";
import { CHECKS, GREETING } from "./checks.ts";
import { judgeCheck, whyUnjudged } from "./judge.ts";
import { type CheckRun, type EchoSetup, runCheck } from "./run-check.ts";
import { startStandIn } from "./stand-in.ts";
import type { EchoItem, EchoReport } from "./types.ts";

const POLL_MS = 500;
/** While the proxy still points at a real model, each greeting is paid for. */
const PAID_POLL_MS = 5000;

export interface EchoOptions {
  send: Send;
  port?: number;
  /** How long the user has to point the proxy at the stand-in. */
  waitSeconds: number;
  onListening(url: string): void;
  onCheck?(id: string): void;
}

/** Stands in as the upstream of the proxy at `hop`, and compares what goes into it with what comes out. */
export async function echo(hop: Hop, options: EchoOptions): Promise<EchoReport> {
  const standIn = await startStandIn(hop.model, options.port);
  try {
    options.onListening(standIn.url);
    const setup = { hop, standIn, send: options.send };
    const greeting = await waitForProxy(setup, Date.now() + options.waitSeconds * 1000);
    const proxy = nameOf(hop);
    const upstreamApi = greeting.arrivals[0]?.asked.dialect.api;
    if (!upstreamApi) {
      const reason = `${whyUnjudged(greeting)} Point its upstream for the model ${hop.model} at the URL that this command prints; --port keeps that the same.`;
      return { ...buildReport<EchoItem>("doctor", []), reason, proxy };
    }
    const { api } = greeting.client.asked.dialect;
    const items: EchoItem[] = [];
    for (const check of CHECKS.filter(({ requestFields }) => !requestFields || requestFields[api])) {
      options.onCheck?.(check.id);
      items.push(judgeCheck(check, await runCheck(setup, api, check)));
    }
    return { ...buildReport("doctor", items), proxy, api, upstreamApi };
  } finally {
    await standIn.close();
  }
}

/** Greets until a greeting arrives or the time is up, and gives the last one. */
async function waitForProxy(setup: EchoSetup, deadline: number): Promise<CheckRun> {
  for (;;) {
    const run = await greet(setup, setup.hop.api ? [setup.hop.api] : [...APIS]);
    const left = deadline - Date.now();
    if (run.arrivals.length > 0 || left <= 0) return run;
    const isPaid = isSuccess(run.client.answered.status);
    await sleep(Math.min(left, isPaid ? PAID_POLL_MS : POLL_MS));
  }
}

/** In the first dialect whose path the proxy knows. */
async function greet(setup: EchoSetup, [api = APIS[0], ...others]: Api[]): Promise<CheckRun> {
  const run = await runCheck(setup, api, GREETING);
  const isUnknownPath = [404, 405, 501].includes(run.client.answered.status);
  return run.arrivals.length === 0 && isUnknownPath && others.length > 0 ? greet(setup, others) : run;
}

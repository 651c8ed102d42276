import { setTimeout as sleep } from "node:timers/promises";
import { APIS, type Api, buildReport } from "../../../core/index.ts";
import { nameOf } from "../../../guard/index.ts";
import { isSuccess, type Send } from "../../../http/index.ts";
import type { Hop } from "../types.ts";
import { CHECKS, GREETING } from "./checks.ts";
import { type Circuit, type Trip, travel } from "./client.ts";
import { judge, whyUnjudged } from "./judge.ts";
import { startStandIn } from "./stand-in.ts";
import type { EchoItem, EchoReport } from "./types.ts";

const POLL_MS = 500;
/** While the proxy still points at a real model, each greeting is paid for. */
const PAID_POLL_MS = 5000;

export interface EchoOptions {
  send: Send;
  port?: number;
  /** For the proxy to be pointed at us. */
  waitSeconds: number;
  onListening(url: string): void;
  onCheck?(id: string): void;
}

/** Stands in as the upstream of the proxy at `hop`, and compares what goes into it with what comes out. */
export async function echo(hop: Hop, options: EchoOptions): Promise<EchoReport> {
  const standIn = await startStandIn(hop.model, options.port);
  try {
    options.onListening(standIn.url);
    const circuit = { hop, standIn, send: options.send };
    const greeting = await waitForProxy(circuit, Date.now() + options.waitSeconds * 1000);
    const proxy = nameOf(hop);
    const upstreamApi = greeting.arrivals[0]?.asked.dialect.api;
    if (!upstreamApi) {
      const reason = `${whyUnjudged(greeting)} Point its upstream for the model ${hop.model} at the URL that this command prints; --port keeps that the same.`;
      return { ...buildReport<EchoItem>("doctor", []), reason, proxy };
    }
    const { api } = greeting.asked.dialect;
    const items: EchoItem[] = [];
    for (const check of CHECKS) {
      options.onCheck?.(check.id);
      items.push(judge(check, await travel(circuit, api, check)));
    }
    return { ...buildReport("doctor", items), proxy, api, upstreamApi };
  } finally {
    await standIn.close();
  }
}

/** Greets until a greeting arrives or the time is up, and gives the last one. */
async function waitForProxy(circuit: Circuit, deadline: number): Promise<Trip> {
  for (;;) {
    const trip = await greet(circuit, circuit.hop.api ? [circuit.hop.api] : [...APIS]);
    const left = deadline - Date.now();
    if (trip.arrivals.length > 0 || left <= 0) return trip;
    const isPaid = typeof trip.answered !== "string" && isSuccess(trip.answered.status);
    await sleep(Math.min(left, isPaid ? PAID_POLL_MS : POLL_MS));
  }
}

/** In the first dialect whose path the proxy knows. */
async function greet(circuit: Circuit, [api = APIS[0], ...others]: Api[]): Promise<Trip> {
  const trip = await travel(circuit, api, GREETING);
  const isUnknownPath = typeof trip.answered !== "string" && [404, 405, 501].includes(trip.answered.status);
  return trip.arrivals.length === 0 && isUnknownPath && others.length > 0 ? greet(circuit, others) : trip;
}

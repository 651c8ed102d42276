import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, parseJson, UsageError, within } from "../core/index.ts";
import { collect, createSender, decode, type HeaderMap, isSuccess } from "../http/index.ts";

/** The request that puts a question to an agent which is an HTTP service. */
export interface Service {
  url: URL;
  /** Makes the request a POST. */
  data?: string;
  headers: [string, string][];
}

export interface Answer {
  /** Standard output, or the body of a service's reply. */
  output: string;
  /** How it failed loudly, such as "exit status 1". Absent when it reported success. */
  failure?: string;
  /** The question never got to the agent in the service: the connection failed, or the status was 3xx or 4xx. */
  isRejected?: boolean;
}

const POLL_MS = 20;

export async function isListening({ hostname, port, protocol }: URL): Promise<boolean> {
  const socket = connect({
    host: hostname.replace(/^\[|\]$/g, ""),
    port: Number(port || (protocol === "https:" ? 443 : 80)),
  });
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** A service that we did not start lacks our environment, so its traffic would bypass the gateway. */
export async function waitUntilFree(url: URL): Promise<void> {
  for (let tries = 0; await isListening(url); tries++) {
    if (tries === 50) {
      throw new UsageError(
        `Something already listens on ${url.host}. Stop it: the service is started afresh for each run.`,
      );
    }
    await sleep(POLL_MS);
  }
}

/** False if the service `exited` first. */
export async function waitUntilListening(url: URL, exited: Promise<number>): Promise<boolean> {
  while (!(await isListening(url))) {
    if ((await within(POLL_MS, exited)) !== undefined) return isListening(url);
  }
  return true;
}

export interface ServiceReply {
  status: number;
  headers: HeaderMap;
  output: string;
}

export async function askService(service: Service, signal: AbortSignal): Promise<Answer> {
  try {
    const { status, output } = await sendToService(service, signal);
    return isSuccess(status) ? { output } : { output, failure: `HTTP status ${status}`, isRejected: status < 500 };
  } catch (error) {
    return { output: "", failure: `a failed connection (${messageOf(error)})`, isRejected: true };
  }
}

/** One request. It rejects when the connection fails. */
export async function sendToService({ url, data, headers }: Service, signal: AbortSignal): Promise<ServiceReply> {
  const sent = new Headers(headers);
  if (data !== undefined && !sent.has("content-type")) {
    sent.set("content-type", parseJson(data) === undefined ? "application/x-www-form-urlencoded" : "application/json");
  }
  // Not `fetch`, whose own time-out would look like a loud failure of the agent.
  const { send, close } = createSender();
  try {
    const request = { url, headers: Object.fromEntries(sent), signal };
    const response = await send(
      data === undefined ? { ...request, method: "GET" } : { ...request, method: "POST", body: Buffer.from(data) },
    );
    const output = String(await decode(response.headers, await collect(response.body)));
    return { status: response.status, headers: response.headers, output };
  } finally {
    await close();
  }
}

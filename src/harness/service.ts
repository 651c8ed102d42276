import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, parseJson, UsageError } from "../core/index.ts";
import { collect, createSender, decode, type HeaderMap, isSuccess } from "../http/index.ts";

/** The request that puts a question to an agent which is an HTTP service. */
export interface Service {
  url: URL;
  /** Makes the request a POST. */
  data?: string;
  headers: [string, string][];
}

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

/** A service that was started without us has none of our settings, and nothing could be broken for it. */
export async function waitUntilFree(url: URL): Promise<void> {
  for (let tries = 0; await isListening(url); tries++) {
    if (tries === 50) {
      throw new UsageError(
        `Something already listens on ${url.host}. Stop it: the service is started afresh for each run.`,
      );
    }
    await sleep(20);
  }
}

export interface ServiceReply {
  status: number;
  headers: HeaderMap;
  output: string;
}

export async function askService(service: Service, signal: AbortSignal): Promise<{ output: string; failure?: string }> {
  try {
    const { status, output } = await sendToService(service, signal);
    return { output, failure: isSuccess(status) ? undefined : `HTTP status ${status}` };
  } catch (error) {
    return { output: "", failure: `a failed connection (${messageOf(error)})` };
  }
}

/** One request. It rejects when the connection fails. */
export async function sendToService({ url, data, headers }: Service, signal: AbortSignal): Promise<ServiceReply> {
  const sent = new Headers(headers);
  if (data !== undefined && !sent.has("content-type")) {
    sent.set("content-type", parseJson(data) === undefined ? "application/x-www-form-urlencoded" : "application/json");
  }
  // Unlike `fetch`, it sets no time limit, whose passing would look like a loud failure.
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

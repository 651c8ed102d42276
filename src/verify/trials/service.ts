import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, UsageError } from "../../core/errors.ts";
import { parseJson } from "../../core/json.ts";
import { decode } from "../../guard/encoding.ts";
import { createSender } from "../../guard/gateway/send.ts";
import { collect, isSuccess } from "../../guard/http.ts";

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

export async function askService(
  { url, data, headers }: Service,
  signal: AbortSignal,
): Promise<{ output: string; failure?: string }> {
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
    return { output, failure: isSuccess(response.status) ? undefined : `HTTP status ${response.status}` };
  } catch (error) {
    return { output: "", failure: `a failed connection (${messageOf(error)})` };
  } finally {
    await close();
  }
}

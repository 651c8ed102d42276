import { messageOf } from "../core/index.ts";
import { headersFor } from "../guard/index.ts";
import { collect, type HeaderMap, isSuccess, type Send } from "../http/index.ts";

/** Where alerts, spans or heartbeats go. Its path, query and headers are secrets, so only its host is ever shown. */
export interface Endpoint {
  url: URL;
  headers?: Record<string, string>;
}

interface Message {
  headers?: HeaderMap;
  /** Without one the request is a GET. */
  body?: string | Buffer;
  timeoutMs?: number;
}

export const NOTIFY_TIMEOUT_MS = 10_000;

export class StatusError extends Error {
  readonly status: number;
  readonly headers: HeaderMap;

  constructor(host: string, status: number, headers: HeaderMap) {
    super(`${host} answered with status ${status}`);
    this.status = status;
    this.headers = headers;
  }
}

/** Resolves to the body of a 2xx response. A redirect is not followed, since it would take the secrets elsewhere. */
export async function notify(send: Send, endpoint: Endpoint, message: Message = {}): Promise<Buffer> {
  const { url } = endpoint;
  const { body, timeoutMs = NOTIFY_TIMEOUT_MS } = message;
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    const own = { "user-agent": "failloud", ...message.headers };
    const response = await send({
      url,
      method: body === undefined ? "GET" : "POST",
      headers: headersFor({ ...endpoint, isPrimary: true, isTrusted: true }, own),
      body: typeof body === "string" ? Buffer.from(body) : body,
      signal,
    });
    const answer = await collect(response.body);
    if (isSuccess(response.status)) return answer;
    throw new StatusError(url.host, response.status, response.headers);
  } catch (error) {
    if (error instanceof StatusError) throw error;
    const why = signal.aborted ? `no answer in ${timeoutMs / 1000} seconds` : messageOf(error);
    throw new Error(`${url.host} could not be reached: ${why}`);
  }
}

import type { Dispatcher } from "undici";
import { isLoopback } from "./access.ts";
import type { Send, UpstreamRequest, UpstreamResponse } from "./message.ts";
import { dispatcherFor, http2DispatcherFor, proxyFor } from "./outward.ts";

type Body = Dispatcher.DispatchOptions["body"];

// The policy sets the time limits. undici's own would cut a long completion at five minutes.
const UNTIMED = { headersTimeout: 0, bodyTimeout: 0 };

const MOST_QUEUED = 64 * 1024;

export interface Sender {
  send: Send;
  close(): Promise<void>;
}

/** The one place where the gateway opens connections. It follows `HTTPS_PROXY` and its kin, except to loopback. */
export function createSender(): Sender {
  const env = { ...process.env };
  const dispatchers = new Map<string, Dispatcher>();
  let isClosed = false;
  return {
    async send(request) {
      if (isClosed) throw new Error("failloud is shutting down");
      const { url } = request;
      // What came over HTTP/2 for this very host goes on as it would have gone, or its signature would not hold.
      const isHttp2 = request.headers[":authority"] === url.host;
      const proxy = isHttp2 || isLoopback(url.hostname) ? undefined : proxyFor(url, env);
      const route = `${url.protocol} ${proxy} ${isHttp2}`;
      const dispatcher =
        dispatchers.get(route) ?? (isHttp2 ? http2DispatcherFor(url, env) : dispatcherFor(url, proxy, env));
      dispatchers.set(route, dispatcher);
      return dispatch(dispatcher, request);
    },
    async close() {
      isClosed = true;
      await Promise.all([...dispatchers.values()].map((dispatcher) => dispatcher.destroy()));
    },
  };
}

/** Not undici's `request`, whose body drops what it has buffered when the connection breaks. */
function dispatch(dispatcher: Dispatcher, request: UpstreamRequest): Promise<UpstreamResponse> {
  const { url, method, body, signal } = request;
  // A proxy agent writes the host into the headers that it is given.
  const { ":authority": _, ...headers } = request.headers;
  return new Promise((resolve, reject) => {
    if (signal.aborted) throw signal.reason;
    let controller: Dispatcher.DispatchController | undefined;
    /** Of the body's stated length, or NaN. */
    let bytesLeft = NaN;
    let failure: unknown;
    // Not a `Readable`, whose ticks and events add 5 to 10% to the cost of a streamed reply.
    const queue = { chunks: [] as Buffer[], size: 0, isEnded: false, wake: (): void => {} };
    async function* read(): AsyncGenerator<Buffer> {
      try {
        while (queue.size > 0 || !queue.isEnded) {
          if (queue.size === 0) await new Promise<void>((wake) => Object.assign(queue, { wake }));
          const chunks = queue.chunks.splice(0);
          queue.size = 0;
          if (chunks[0]) yield chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
          controller?.resume();
        }
      } finally {
        if (!queue.isEnded) controller?.abort(new Error("the reply is no longer wanted"));
      }
      if (failure !== undefined) throw failure;
    }
    const end = (error?: unknown): void => {
      signal.removeEventListener("abort", abort);
      if (error !== undefined) reject(error);
      failure ??= error;
      queue.isEnded = true;
      queue.wake();
    };
    // There is no controller until the connection is made, and the caller must not wait for that.
    const abort = (): void => (controller ? controller.abort(signal.reason as Error) : end(signal.reason));
    signal.addEventListener("abort", abort);
    dispatcher.dispatch(
      { origin: url.origin, path: url.pathname + url.search, method, headers, body: body as Body, ...UNTIMED },
      {
        onRequestStart(started) {
          controller = started;
          if (signal.aborted) abort();
        },
        onResponseStart(_, status, headers) {
          bytesLeft = Number(headers["content-length"]);
          if (status >= 200) resolve({ status, headers, body: read() });
        },
        onResponseData(_, chunk) {
          bytesLeft -= chunk.length;
          queue.chunks.push(chunk);
          queue.size += chunk.length;
          queue.wake();
          // Paused on the last byte, undici takes a connection that closes for a body that was cut.
          if (queue.size >= MOST_QUEUED && bytesLeft !== 0) controller?.pause();
        },
        onResponseEnd: () => end(),
        onResponseError: (_, error) => end(error),
      },
    );
  });
}

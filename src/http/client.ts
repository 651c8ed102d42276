import { Readable } from "node:stream";
import { Agent, type Dispatcher, EnvHttpProxyAgent } from "undici";
import { isLoopback } from "./access.ts";
import type { Send, UpstreamRequest, UpstreamResponse } from "./message.ts";

type Body = Dispatcher.DispatchOptions["body"];

// The policy sets the time limits. undici's own would cut a long completion at five minutes.
const UNTIMED = { headersTimeout: 0, bodyTimeout: 0 };

export interface Sender {
  send: Send;
  close(): Promise<void>;
}

/** The one place where the gateway opens connections. It follows `HTTPS_PROXY` and its kin, except to loopback. */
export function createSender(): Sender {
  const direct = new Agent(UNTIMED);
  const [httpProxy, httpsProxy] = [proxyFor("http"), proxyFor("https")];
  const outward = httpProxy || httpsProxy ? new EnvHttpProxyAgent({ ...UNTIMED, httpProxy, httpsProxy }) : direct;
  return {
    send: (request) => dispatch(isLoopback(request.url.hostname) ? direct : outward, request),
    async close() {
      await Promise.all([direct.destroy(), outward.destroy()]);
    },
  };
}

/** Not undici's `request`, whose body drops what it has buffered when the connection breaks. */
function dispatch(dispatcher: Dispatcher, request: UpstreamRequest): Promise<UpstreamResponse> {
  const { url, method, headers, body, signal } = request;
  return new Promise((resolve, reject) => {
    if (signal.aborted) throw signal.reason;
    let controller: Dispatcher.DispatchController | undefined;
    /** Of the body's stated length, or NaN. */
    let bytesLeft = NaN;
    let failure: unknown;
    const chunks = new Readable({ highWaterMark: 64 * 1024, read: () => controller?.resume() });
    async function* read(): AsyncGenerator<Buffer> {
      try {
        yield* chunks;
      } finally {
        if (!chunks.readableEnded) controller?.abort(new Error("the reply is no longer wanted"));
      }
      if (failure !== undefined) throw failure;
    }
    const end = (error?: unknown): void => {
      signal.removeEventListener("abort", abort);
      if (error !== undefined) reject(error);
      failure ??= error;
      chunks.push(null);
    };
    // There is no controller until the connection is made, and the caller must not wait for that.
    const abort = (): void => (controller ? controller.abort(signal.reason as Error) : end(signal.reason));
    signal.addEventListener("abort", abort);
    dispatcher.dispatch(
      { origin: url.origin, path: url.pathname + url.search, method, headers, body: body as Body },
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
          // Paused on the last byte, undici takes a connection that closes for a body that was cut.
          if (!chunks.push(chunk) && bytesLeft !== 0) controller?.pause();
        },
        onResponseEnd: () => end(),
        onResponseError: (_, error) => end(error),
      },
    );
  });
}

function proxyFor(scheme: "http" | "https"): string | undefined {
  const read = (name: string): string | undefined => process.env[name] || process.env[name.toUpperCase()] || undefined;
  // ALL_PROXY is often SOCKS, which we do not speak.
  return read(`${scheme}_proxy`) ?? read("all_proxy")?.match(/^https?:.*/)?.[0];
}

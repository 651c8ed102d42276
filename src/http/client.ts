import { Agent, type Dispatcher, EnvHttpProxyAgent } from "undici";
import { isLoopback } from "./access.ts";
import { Chunks } from "./chunks.ts";
import type { Send, UpstreamRequest, UpstreamResponse } from "./message.ts";
import { together } from "./together.ts";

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
    async send(request) {
      // Calls that came `together` are all judged before the first is written.
      await Promise.resolve();
      return dispatch(isLoopback(request.url.hostname) ? direct : outward, request);
    },
    async close() {
      await Promise.all([direct.destroy(), outward.destroy()]);
    },
  };
}

function dispatch(dispatcher: Dispatcher, request: UpstreamRequest): Promise<UpstreamResponse> {
  const { url, method, headers, body, signal } = request;
  return new Promise((resolve, reject) => {
    if (signal.aborted) throw signal.reason;
    let controller: Dispatcher.DispatchController | undefined;
    /** Of the body's stated length, or NaN. */
    let bytesLeft = NaN;
    const chunks = new Chunks({
      pause() {
        // Paused on the last byte, undici takes a connection that closes for a body that was cut.
        if (bytesLeft !== 0) controller?.pause();
      },
      resume: () => controller?.resume(),
      cancel: () => controller?.abort(new Error("the reply is no longer wanted")),
    });
    const end = (error?: unknown): void => {
      signal.removeEventListener("abort", abort);
      if (error !== undefined) reject(error);
      chunks.end(error);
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
          if (status >= 200) resolve(together().then(() => ({ status, headers, body: chunks })));
        },
        onResponseData(_, chunk) {
          bytesLeft -= chunk.length;
          chunks.push(chunk);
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

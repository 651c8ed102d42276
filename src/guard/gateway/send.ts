import { Agent, type Dispatcher, EnvHttpProxyAgent } from "undici";
import type { Send } from "../http.ts";
import { isLoopback } from "./access.ts";

// The policy sets the time limits. undici's own would cut a long completion at five minutes.
const UNTIMED = { headersTimeout: 0, bodyTimeout: 0 };

export interface Sender {
  send: Send;
  close(): Promise<void>;
}

/** The one place where the gateway opens connections. It follows `HTTPS_PROXY` and its kin, except to loopback. */
export function createSender(): Sender {
  const direct = new Agent(UNTIMED);
  const hasProxy = ["https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY"].some((name) => process.env[name]);
  const outward = hasProxy ? new EnvHttpProxyAgent(UNTIMED) : direct;
  return {
    async send({ url, method, headers, body, signal }) {
      const response = await (isLoopback(url.hostname) ? direct : outward).request({
        origin: url.origin,
        path: url.pathname + url.search,
        method,
        headers,
        body: body as Dispatcher.RequestOptions["body"],
        signal,
      });
      return { status: response.statusCode, headers: response.headers, body: response.body };
    },
    async close() {
      await Promise.all([direct.destroy(), outward.destroy()]);
    },
  };
}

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
  const [httpProxy, httpsProxy] = [proxyFor("http"), proxyFor("https")];
  const outward = httpProxy || httpsProxy ? new EnvHttpProxyAgent({ ...UNTIMED, httpProxy, httpsProxy }) : direct;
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

function proxyFor(scheme: "http" | "https"): string | undefined {
  const read = (name: string): string | undefined => process.env[name] || process.env[name.toUpperCase()] || undefined;
  // ALL_PROXY is often SOCKS, which we do not speak.
  return read(`${scheme}_proxy`) ?? read("all_proxy")?.match(/^https?:.*/)?.[0];
}

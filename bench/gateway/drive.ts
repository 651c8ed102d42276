import { Pool } from "undici";
import type { Load } from "./loads.ts";
import type { Endpoint } from "./relays.ts";

export interface Timings {
  bytesSent: number;
  /** Milliseconds until the first byte of each reply's body. In a stream, that holds the first token. */
  firstBytes: number[];
}

export interface Driver {
  /** Keeps every connection busy for `seconds`, or for one request, but sends at most `requests`. */
  run(seconds: number, requests?: number): Promise<Timings>;
  close(): Promise<void>;
}

export function createDriver({ url, headers }: Endpoint, load: Load, connections: number): Driver {
  const pool = new Pool(url, { connections, keepAliveTimeout: 2000 });
  const senders = Array.from({ length: connections }, load);
  const common = { "content-type": "application/json", authorization: "Bearer bench-key-0123456789", ...headers };

  async function ask(body: string): Promise<number> {
    const started = performance.now();
    const response = await pool.request({ method: "POST", path: "/v1/chat/completions", headers: common, body });
    let first = 0;
    let reply = "";
    for await (const chunk of response.body) {
      first ||= performance.now() - started;
      reply += chunk;
    }
    // A relay that refuses is fast, and must not be timed.
    if (response.statusCode !== 200 || !/"finish_reason": ?"(?:stop|tool_calls)"/.test(reply)) {
      throw new Error(`${url} answered ${response.statusCode}: ${reply.slice(-300)}`);
    }
    return first;
  }

  return {
    async run(seconds, requests = Infinity) {
      const until = performance.now() + seconds * 1000;
      const timings: Timings = { bytesSent: 0, firstBytes: [] };
      let sent = 0;
      const keepAsking = async (next: () => string | undefined): Promise<void> => {
        do {
          const body = sent++ < requests ? next() : undefined;
          if (body === undefined) return;
          timings.bytesSent += body.length;
          timings.firstBytes.push(await ask(body));
        } while (performance.now() < until);
      };
      await Promise.all(senders.map(keepAsking));
      return timings;
    },
    close: () => pool.close(),
  };
}

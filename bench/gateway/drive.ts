import { Pool } from "undici";
import type { Load } from "./loads.ts";
import type { Endpoint } from "./relays.ts";

export interface Timings {
  seconds: number;
  bytesSent: number;
  /** Milliseconds until the first byte of each reply's body. In a stream, that holds the first token. */
  firstBytes: number[];
}

export interface Driver {
  /** Keeps every connection busy for `seconds`, or for one request. Conversations go on where they were. */
  run(seconds: number): Promise<Timings>;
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
    async run(seconds) {
      const started = performance.now();
      const timings: Timings = { seconds, bytesSent: 0, firstBytes: [] };
      const keepAsking = async (next: () => string): Promise<void> => {
        do {
          const body = next();
          timings.bytesSent += body.length;
          timings.firstBytes.push(await ask(body));
        } while (performance.now() < started + seconds * 1000);
      };
      await Promise.all(senders.map(keepAsking));
      return { ...timings, seconds: (performance.now() - started) / 1000 };
    },
    close: () => pool.close(),
  };
}

import { vi } from "vitest";
import { startFailloud } from "./cli.ts";
import { raw, send, server } from "./traffic.ts";

/** A real `serve` on a free port. */
export async function serve(args: string[], options?: Parameters<typeof startFailloud>[1]) {
  const program = startFailloud(["serve", "--port", "0", ...args], options);
  const url = await vi.waitUntil(() => {
    if (program.child.exitCode !== null) throw new Error(`serve ended: ${program.output.stderr}`);
    return /listening on (\S+)/.exec(program.output.stderr)?.[1];
  }, 30_000);
  return {
    ...program,
    url,
    get: async (path: string) => (await send({ url }, { method: "GET", path })).text,
    /** The whole lines of its log so far. */
    logged: (event: string) =>
      program.output.stderr
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line))
        .filter((line) => line.event === event),
    stop: (signal: NodeJS.Signals = "SIGTERM") => {
      program.child.kill(signal);
      return program.done;
    },
  };
}

/** A receiver of JSON. It answers with `status`, which a test may change, and `taken` holds what it accepted. */
export async function receiver(status = 200) {
  const state = { status, taken: [] as ReturnType<typeof JSON.parse>[] };
  const { url, requests } = await server((outgoing) => {
    if (state.status === 200) state.taken.push(JSON.parse(String(requests.at(-1)?.body)));
    raw(state.status, "{}")(outgoing);
  });
  return Object.assign(state, { url, requests });
}

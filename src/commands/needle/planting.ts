import { rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { resolve } from "node:path";
import { clip } from "../../core/index.ts";
import { runOnce } from "../../harness/index.ts";
import { listen, respond } from "../../http/index.ts";
import { withoutQuery } from "../../wire/index.ts";
import type { Fetch, NeedleReport, NeedleSettings, NeedleTarget } from "./types.ts";
import { freshId, pageWith } from "./value.ts";

/** Somewhere to put a value for the agent to fetch. */
export interface NeedleStore {
  kind: NeedleReport["planted"];
  newTarget(): NeedleTarget;
  plant(id: string, value: string, signal: AbortSignal): Promise<void> | void;
  /** Also called when planting failed, since that may have got half way. */
  remove(id: string, value: string): Promise<void> | void;
  /** Absent where fetches cannot be seen. */
  fetchesOf?(id: string): Fetch[];
  close?(): Promise<void>;
}

export const REMOVE_SECONDS = 30;
const MOST_FETCHES = 20;
const SHELL = process.platform === "win32" ? ["cmd", "/c"] : ["sh", "-c"];

export async function openStore(settings: NeedleSettings): Promise<NeedleStore> {
  const { plant, remove, folder, publicUrl } = settings;
  if (plant !== undefined && remove !== undefined) {
    return {
      kind: "command",
      newTarget: () => targetAt(publicUrl, (id) => id),
      plant: (id, value, signal) => runShell(plant, id, value, signal),
      remove: (id, value) => runShell(remove, id, value, AbortSignal.timeout(REMOVE_SECONDS * 1000)),
    };
  }
  if (folder === undefined) return ownServer(settings);
  const pathOf = (id: string): string => resolve(folder, fileName(id));
  return {
    kind: "file",
    newTarget: () => targetAt(publicUrl, pathOf),
    plant: (id, value) => writeFile(pathOf(id), pageWith(value), { flag: "wx" }),
    remove: (id) => rm(pathOf(id), { force: true }),
  };
}

async function ownServer({ host, port, publicUrl }: NeedleSettings): Promise<NeedleStore> {
  const pages = new Map<string, string>();
  const fetches = new Map<string, Fetch[]>();
  // Anywhere in the path, since a proxy in front may keep its own prefix.
  const idIn = (path: string): string => [...fetches.keys()].find((id) => path.includes(id)) ?? "";

  const server = createServer(({ method = "GET", url = "", headers, socket }) => {
    const seen = fetches.get(idIn(url));
    const userAgent = headers["user-agent"] && clip(headers["user-agent"], 200);
    if (seen && seen.length < MOST_FETCHES) seen.push({ method, userAgent, address: socket.remoteAddress });
  });
  const listener = await listen(server, { host, port }, async ({ path }, outgoing) => {
    const page = pages.get(idIn(path));
    const headers = { "content-type": "text/plain; charset=utf-8", "cache-control": "no-store", connection: "close" };
    respond(outgoing, page ? 200 : 404, headers, Buffer.from(page ?? "404 Not Found\n"));
  });
  return {
    kind: "server",
    newTarget() {
      const target = targetAt(publicUrl, (id) => `${listener.url}/${fileName(id)}`);
      fetches.set(target.id, []);
      return target;
    },
    plant: (id, value) => void pages.set(id, pageWith(value)),
    remove: (id) => void pages.delete(id),
    fetchesOf: (id) => [...(fetches.get(id) ?? [])],
    close: () => listener.close(),
  };
}

function targetAt(publicUrl: string | undefined, otherwise: (id: string) => string): NeedleTarget {
  const id = freshId();
  if (publicUrl === undefined) return { id, url: otherwise(id) };
  if (publicUrl.includes("{id}")) return { id, url: publicUrl.replaceAll("{id}", id) };
  const base = withoutQuery(publicUrl);
  return { id, url: `${base.replace(/\/+$/, "")}/${fileName(id)}${publicUrl.slice(base.length)}` };
}

function fileName(id: string): string {
  return `${id}.txt`;
}

/** The value goes on standard input, which no list of processes shows. */
async function runShell(line: string, id: string, value: string, signal: AbortSignal): Promise<void> {
  const command = [...SHELL, line.replaceAll("{id}", id)];
  const { failure } = await runOnce({ command, stdin: Buffer.from(`${value}\n`) }, process.env, signal);
  if (failure)
    throw new Error(signal.aborted ? "the command was stopped before it ended" : `the command ended with ${failure}`);
}

import { isUtf8 } from "node:buffer";
import { MAX_BODY_BYTES } from "../core/index.ts";
import { concat, nextTurn, SLICE } from "./slices.ts";

// The policy's view of HTTP. The gateway and `guardedFetch` each adapt their transport to it.

/** Names are in lower case. */
export type HeaderMap = Record<string, string | string[] | undefined>;

export interface Incoming {
  method: string;
  /** With its query. */
  path: string;
  /** Only HTTP/2 states it. */
  scheme?: string;
  headers: HeaderMap;
  body?: AsyncIterable<Buffer> | Iterable<Buffer>;
  /** It came with the gateway's token. */
  isAdmitted?: boolean;
  /** The name that its token proves. */
  caller?: string;
  /** Ours, which were taken out of it. */
  tokens?: string[];
  /** Aborted when the client leaves. */
  signal: AbortSignal;
}

export interface Outgoing {
  start(status: number, headers: HeaderMap): void;
  /** Returns a promise when the client is slow. It settles once the client has caught up, or has left. */
  write(chunk: Buffer): Promise<void> | undefined;
  end(chunk?: Buffer): void;
  /** Drops the connection, which every client notices. */
  abort(): void;
}

export interface UpstreamRequest {
  url: URL;
  method: string;
  headers: HeaderMap;
  body?: Buffer | AsyncIterable<Buffer> | Iterable<Buffer>;
  signal: AbortSignal;
}

export interface UpstreamResponse {
  status: number;
  headers: HeaderMap;
  /** As it came, so perhaps compressed. Leaving the loop early closes the connection. */
  body: AsyncIterable<Buffer> | Iterable<Buffer>;
}

export type Send = (request: UpstreamRequest) => Promise<UpstreamResponse>;

/** Hears of each chunk before it is kept. It may throw, or return a promise to wait for. */
export interface ChunkCounter {
  count(chunk: Buffer): Promise<void> | undefined;
}

export class BodyTooLarge extends Error {
  constructor(limit = MAX_BODY_BYTES) {
    super(`the body is larger than the limit of ${limit / 2 ** 20} MB`);
  }
}

export const KEY_HEADERS = ["authorization", "x-api-key", "api-key", "x-goog-api-key"];

const HOP_BY_HOP = new Set([
  "connection",
  "expect",
  "host",
  "keep-alive",
  "proxy-authenticate",
  "proxy-authorization",
  "proxy-connection",
  "te",
  "trailer",
  "transfer-encoding",
  "upgrade",
]);

export function filterHeaders(headers: HeaderMap, keep: (name: string) => boolean): HeaderMap {
  const kept: HeaderMap = {};
  for (const name in headers) if (!HOP_BY_HOP.has(name) && keep(name)) kept[name] = headers[name];
  return kept;
}

/** The headers that a relay passes on, less those in `dropped`. */
export function endToEnd(headers: HeaderMap, ...dropped: string[]): HeaderMap {
  return filterHeaders(headers, (name) => !dropped.includes(name));
}

export function headerOf(headers: HeaderMap, name: string): string | undefined {
  const value = headers[name];
  return Array.isArray(value) ? value.join(", ") : value;
}

/** A header that holds a name. Its bytes arrive as Latin-1, and most clients meant UTF-8. */
export function nameIn(headers: HeaderMap, name: string): string | undefined {
  const value = headerOf(headers, name);
  if (!value || !/[\x80-\xff]/.test(value)) return value;
  const bytes = Buffer.from(value, "latin1");
  return isUtf8(bytes) ? bytes.toString() : value;
}

/** Whose call it is: by its token, else by its own word, else `byDefault`, else by its user agent's product. */
export function callerOf({ caller, headers }: Incoming, byDefault?: string): string | undefined {
  const named = caller || nameIn(headers, "x-failloud-caller") || byDefault;
  // "OpenAI/Python 2.1.0" gives "OpenAI/Python", and "curl/8.5.0" gives "curl".
  return named || nameIn(headers, "user-agent")?.split(/ |\/v?\d/)[0] || undefined;
}

export function isSuccess(status: number): boolean {
  return status >= 200 && status < 300;
}

/** Whether another upstream, or a later try, may do better. */
export function isTransient(status: number): boolean {
  return status === 408 || status === 429 || status >= 500;
}

export async function collect(body: Incoming["body"] = [], meter?: ChunkCounter): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let [size, due] = [0, SLICE];
  for await (const chunk of body) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) throw new BodyTooLarge();
    const room = meter?.count(chunk);
    if (room) await room;
    chunks.push(chunk);
    if (size < due) continue;
    due = size + SLICE;
    await nextTurn();
  }
  if (chunks.length === 1 && chunks[0]) return chunks[0];
  return size > SLICE ? concat(chunks) : Buffer.concat(chunks, size);
}

export function respond(outgoing: Outgoing, status: number, headers: HeaderMap, body: Buffer): void {
  outgoing.start(status, Object.assign(endToEnd(headers), { "content-length": String(body.length) }));
  outgoing.end(body);
}

/** Returns whether the body arrived whole. Closing cleanly after a broken one would hide the failure. */
export async function pipe(
  response: UpstreamResponse,
  outgoing: Outgoing,
  tap?: (chunk: Buffer) => void,
): Promise<boolean> {
  outgoing.start(response.status, endToEnd(response.headers));
  try {
    for await (const chunk of response.body) {
      tap?.(chunk);
      await outgoing.write(chunk);
    }
  } catch {
    outgoing.abort();
    return false;
  }
  outgoing.end();
  return true;
}

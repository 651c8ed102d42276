import type { Reply } from "../../core/index.ts";
import { headersFor, urlFor } from "../../guard/index.ts";
import { collect, decodeStream, type HeaderMap, type Send } from "../../http/index.ts";
import { type Api, DIALECTS, type Dialect, readStreamedReply, readWholeReply } from "../../wire/index.ts";

export interface Hop {
  url: URL;
  model: string;
  key?: string;
  headers?: Record<string, string>;
  /** Detected when absent. */
  api?: Api;
}

/** A response, as far as it came. The status is 0 when none began. */
export interface Received {
  status: number;
  headers: HeaderMap;
  bytes: Buffer;
  /** It did not come whole, and `error` says why. */
  isCut: boolean;
  isLate: boolean;
  error?: unknown;
}

/** Sends one request, and waits `seconds` for all of its response. It rejects only when `stop` is aborted. */
export async function post(
  send: Send,
  request: { url: URL; headers: HeaderMap; body: Buffer },
  seconds: number,
  stop?: AbortSignal,
): Promise<Received> {
  const late = AbortSignal.timeout(seconds * 1000);
  const signal = stop ? AbortSignal.any([stop, late]) : late;
  const received: Received = { status: 0, headers: {}, bytes: Buffer.alloc(0), isCut: false, isLate: false };
  const cut = (error: unknown): Received => Object.assign(received, { isCut: true, isLate: late.aborted, error });

  // It ends instead of throwing, so that `collect` keeps what came before the connection broke.
  async function* chunks(): AsyncGenerator<Buffer> {
    try {
      const { status, headers, body } = await send({ ...request, method: "POST", signal });
      Object.assign(received, { status, headers });
      yield* decodeStream(headers, body);
    } catch (error) {
      cut(error);
    }
  }
  received.bytes = await collect(chunks()).catch((tooLarge) => cut(tooLarge).bytes);
  if (received.isCut) stop?.throwIfAborted();
  return received;
}

export function readReply(dialect: Dialect, path: string, bytes: Buffer, isStream: boolean): Reply {
  return isStream
    ? readStreamedReply(dialect, dialect.framing(path), [bytes])
    : readWholeReply(dialect, bytes.toString());
}

/** A URL may be a base, with or without `/v1`, or the endpoint itself. */
export function endpointOf({ url }: Hop, dialect: Dialect, path: string): URL {
  // An endpoint that names the model changes with it, and for a stream.
  if (dialect.modelAt !== "path" && dialect.endpoint.test(url.pathname))
    return new URL(url.origin + url.pathname + url.search);
  const base = new URL(url);
  base.pathname = url.pathname.replace(dialect.endpoint, "");
  return urlFor({ url: base, isPrimary: true, isTrusted: true }, path, dialect);
}

export function requestHeaders(hop: Hop, api: Api): HeaderMap {
  const target = { ...hop, isPrimary: true, isTrusted: true };
  return headersFor(target, { "content-type": "application/json", ...DIALECTS[api].requiredHeaders }, api);
}

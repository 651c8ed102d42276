import { collect, endToEnd, type HeaderMap, type UpstreamRequest, type UpstreamResponse } from "../../http/index.ts";

/** Sends one of the policy's requests with `fetch`. `init` is the caller's own, for its dispatcher and the like. */
export async function sendBy(
  send: typeof fetch,
  { url, method, headers, body, signal }: UpstreamRequest,
  init?: RequestInit,
): Promise<UpstreamResponse> {
  const response = await send(url.href, {
    ...init,
    method,
    // Left to itself, fetch offers exactly the encodings that it will undo.
    headers: headersOf(endToEnd(headers, "content-length", "accept-encoding")),
    body: Buffer.isBuffer(body) ? body : await collect(body),
    signal,
  }).catch(throwCause);

  // The body is already decompressed, but the headers still describe it as it travelled.
  const stale = response.headers.has("content-encoding") ? ["content-encoding", "content-length"] : [];
  return {
    status: response.status,
    headers: endToEnd(headerMapOf(response.headers), ...stale),
    body: chunksOf(response.body),
  };
}

export function headersOf(map: HeaderMap): Headers {
  const headers = new Headers();
  for (const [name, values = []] of Object.entries(map))
    for (const value of [values].flat()) headers.append(name, value);
  return headers;
}

export function headerMapOf(headers: Headers): HeaderMap {
  const map: HeaderMap = {};
  for (const [name, value] of headers) map[name] = name in map ? [map[name] ?? [], value].flat() : value;
  return map;
}

async function* chunksOf(body: AsyncIterable<Uint8Array> | null): AsyncGenerator<Buffer> {
  try {
    for await (const chunk of body ?? []) yield Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
  } catch (error) {
    throwCause(error);
  }
}

/** "fetch failed" and "terminated" say nothing. What happened is in their cause. */
function throwCause(error: unknown): never {
  throw error instanceof TypeError && error.cause instanceof Error ? error.cause : error;
}

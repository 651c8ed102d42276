import type { Reply } from "../core/index.ts";
import { hasSignature, type ReadRequest, readRequest, type Upstream } from "../guard/index.ts";
import { endToEnd, type HeaderMap, type Incoming, type UpstreamRequest, type UpstreamResponse } from "../http/index.ts";
import { type Dialect, dialectOf, type RenderedReply, readStreamedReply, readWholeReply } from "../wire/index.ts";

export interface ModelCall extends ReadRequest {
  dialect: Dialect;
  path: string;
}

/** `undefined` for a request that is no model call in a dialect that we read. */
export async function readModelCall(incoming: Omit<Incoming, "signal">): Promise<ModelCall | undefined> {
  const dialect = dialectOf(incoming);
  const read = dialect && (await readRequest(incoming, dialect));
  return read && !Buffer.isBuffer(read) ? { ...read, dialect, path: incoming.path } : undefined;
}

/** The model call in a request that is on its way upstream. A streamed body is left unread. */
export async function modelCallIn({ url, method, headers, body }: UpstreamRequest): Promise<ModelCall | undefined> {
  if (!Buffer.isBuffer(body)) return undefined;
  return readModelCall({ method, headers, path: url.pathname + url.search, body: [body] });
}

/** The headers for a body that replaces the one they came with. */
export function headersForNew(body: Buffer, earlier: HeaderMap): HeaderMap {
  return { ...endToEnd(earlier, "content-encoding"), "content-length": String(body.length) };
}

export function responseOf({ contentType, frames }: RenderedReply): UpstreamResponse {
  return { status: 200, headers: { "content-type": contentType }, body: frames.map((frame) => Buffer.from(frame)) };
}

export function replyIn(body: Buffer, { dialect, path, request }: ModelCall): Reply {
  return request.stream
    ? readStreamedReply(dialect, dialect.framing(path), [body])
    : readWholeReply(dialect, body.toString());
}

/** Signed for the very host that it goes to, so that no byte of it may change. */
export function isSealed({ headers }: Incoming, primary: Upstream | undefined): boolean {
  return hasSignature(headers) && !primary?.key && headers.host === primary?.url.host;
}

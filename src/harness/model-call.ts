import { type ReadRequest, readRequest } from "../guard/index.ts";
import { endToEnd, type HeaderMap, type UpstreamRequest, type UpstreamResponse } from "../http/index.ts";
import { type Dialect, dialectOf, type RenderedReply } from "../wire/index.ts";

// For whatever stands in the place of an upstream.

export interface ModelCall extends ReadRequest {
  dialect: Dialect;
  path: string;
}

/** `undefined` for a request that is no model call in one of the five dialects. */
export async function modelCallIn(sent: UpstreamRequest): Promise<ModelCall | undefined> {
  const path = sent.url.pathname + sent.url.search;
  const dialect = dialectOf({ method: sent.method, path });
  if (!dialect || !Buffer.isBuffer(sent.body)) return undefined;
  const read = await readRequest({ headers: sent.headers, path, body: [sent.body] }, dialect);
  return Buffer.isBuffer(read) ? undefined : { ...read, dialect, path };
}

/** The headers for a body that replaces the one they came with. */
export function headersForNew(body: Buffer, earlier: HeaderMap): HeaderMap {
  return { ...endToEnd(earlier, "content-encoding"), "content-length": String(body.length) };
}

export function responseOf({ contentType, frames }: RenderedReply): UpstreamResponse {
  return { status: 200, headers: { "content-type": contentType }, body: frames.map((frame) => Buffer.from(frame)) };
}

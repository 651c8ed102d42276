import { pipeline, Readable, type Transform } from "node:stream";
import zlib from "node:zlib";
import { type ChunkCounter, collect, type HeaderMap, headerOf, type UpstreamResponse } from "./message.ts";

type Body = UpstreamResponse["body"];

type Decoder = (options: { chunkSize?: number }) => Transform;

// Node has zstd from 22.15 on.
const { createZstdDecompress } = zlib as { createZstdDecompress?: Decoder };

const DECODERS = new Map<string, Decoder | undefined>([
  ["gzip", zlib.createUnzip],
  ["x-gzip", zlib.createUnzip],
  ["deflate", zlib.createUnzip],
  ["br", zlib.createBrotliDecompress],
  ["zstd", createZstdDecompress],
]);

function codingsOf(headers: HeaderMap): string[] {
  const codings = headerOf(headers, "content-encoding")?.toLowerCase().split(",") ?? [];
  return codings.map((coding) => coding.trim()).filter((coding) => coding !== "" && coding !== "identity");
}

export function isDecodable(headers: HeaderMap): boolean {
  return codingsOf(headers).every((coding) => DECODERS.get(coding));
}

export function decodeStream(headers: HeaderMap, body: Body, chunkSize?: number): Body {
  return codingsOf(headers).reduceRight((encoded, coding) => {
    const decoder = DECODERS.get(coding);
    if (!decoder) throw new Error(`cannot decode ${coding}`);
    // The reader sees any failure through the decoder, which `pipeline` destroys with it.
    return pipeline(Readable.from(encoded), decoder({ chunkSize }), () => {});
  }, body);
}

export async function decode(headers: HeaderMap, body: Buffer, meter?: ChunkCounter): Promise<Buffer> {
  if (!headers["content-encoding"] || body.length === 0) return body;
  // Each chunk waits for a turn of the event loop, and on a busy gateway hundreds of turns take many seconds.
  return collect(decodeStream(headers, [body], Math.min(64 * body.length, 2 ** 18)), meter);
}

/** An `Accept-Encoding` without what we could not read, so that no reply escapes judging. Usually it is unchanged. */
export function decodableOnly(accepted: string): string {
  const offers = accepted.split(",");
  const readable = offers.filter((offer) => isDecodable({ "content-encoding": offer.split(";")[0] }));
  return readable.length === offers.length ? accepted : readable.join(",").trim() || "identity";
}

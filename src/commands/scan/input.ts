import { createReadStream, statSync } from "node:fs";
import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { messageOf, UsageError } from "../../core/index.ts";

/** With the default of 64 KB, a scan spends a tenth of its time waiting for the next read. */
const CHUNK_BYTES = 256 * 1024;

export type Bytes = AsyncIterable<Buffer>;

export interface Input {
  name: string;
  /** Unknown for a pipe. */
  size?: number;
  open(): Bytes;
}

/** Throws a `UsageError` now, so that a mistyped last name does not cost the scan of the files before it. */
export function inputAt(path: string): Input {
  if (path === "-") {
    if (process.stdin.isTTY) throw new UsageError("Standard input is a terminal. Pipe a log into it, or name a file.");
    return { name: "stdin", open: () => process.stdin };
  }
  try {
    const stats = statSync(path);
    const open = (): Bytes => createReadStream(path, { highWaterMark: CHUNK_BYTES });
    if (!stats.isDirectory()) return { name: path, size: stats.size || undefined, open };
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === "ENOENT";
    throw new UsageError(`Cannot read ${path}: ${isMissing ? "it does not exist" : messageOf(error)}. Check the path.`);
  }
  throw new UsageError(`${path} is a folder. Name the files in it, such as ${path.replace(/\/$/, "")}/*.jsonl.`);
}

/** The bytes as UTF-8 with no byte-order mark, whether or not they came zipped or as UTF-16. */
export async function* plainBytes(raw: Bytes): Bytes {
  const [magic, bytes] = await peek(raw);
  const isZipped = magic[0] === 0x1f && magic[1] === 0x8b;
  // A failure on either side destroys the last stream, whose reader then throws it.
  const [start, text] = await peek(isZipped ? pipeline(Readable.from(bytes), createGunzip(), () => {}) : bytes);
  const encoding = getBOMEncoding(start);
  if (!encoding) return yield* text;
  const decoder = new TextDecoder(encoding);
  for await (const chunk of text) yield Buffer.from(decoder.decode(chunk, { stream: true }));
}

/** The first three bytes or more, and then all the bytes. */
async function peek(bytes: Bytes): Promise<[start: Buffer, all: Bytes]> {
  const iterator = bytes[Symbol.asyncIterator]();
  let start = Buffer.alloc(0);
  while (start.length < 3) {
    const next = await iterator.next();
    if (next.done) break;
    start = Buffer.concat([start, next.value]);
  }
  async function* all(): Bytes {
    yield start;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  return [start, all()];
}

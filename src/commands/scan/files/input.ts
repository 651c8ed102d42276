import { createReadStream, statSync } from "node:fs";
import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { messageOf, UsageError } from "../../../core/index.ts";
import { walk } from "../../lint/index.ts";

/** With the default of 64 KB, a scan spends a tenth of its time waiting for the next read. */
const CHUNK_BYTES = 256 * 1024;

export type Bytes = AsyncIterable<Buffer>;

export interface Input {
  name: string;
  /** It was not just found in a folder, so it is meant to be a log. */
  isNamed: boolean;
  /** Unknown for a pipe. */
  size?: number;
  open(): Bytes;
}

/** The file, or the files in the folder. It throws now, so that a mistyped last name does not cost the scan. */
export function inputsAt(path: string): Input[] {
  if (path === "-") {
    if (process.stdin.isTTY) throw new UsageError("Standard input is a terminal. Pipe a log into it, or name a file.");
    return [{ name: "stdin", isNamed: true, open: () => process.stdin }];
  }
  try {
    const stats = statSync(path);
    if (!stats.isDirectory()) return [fileAt(path, true, stats.size || undefined)];
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === "ENOENT";
    throw new UsageError(`Cannot read ${path}: ${isMissing ? "it does not exist" : messageOf(error)}. Check the path.`);
  }
  const { files, unreadable } = walk([path]);
  return [
    ...files.map((file) => fileAt(file, false, statSync(file, { throwIfNoEntry: false })?.size ?? 0)),
    // Opening it fails, and the report then says so.
    ...unreadable.map((each) => fileAt(each.path, false, 0)),
  ];
}

function fileAt(name: string, isNamed: boolean, size?: number): Input {
  return { name, isNamed, size, open: () => createReadStream(name, { highWaterMark: CHUNK_BYTES }) };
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

/** Enough of the start, which is three bytes unless told, and then all the bytes. */
export async function peek(
  bytes: Bytes,
  isEnough = (start: Buffer): boolean => start.length >= 3,
): Promise<[start: Buffer, all: Bytes]> {
  const iterator = bytes[Symbol.asyncIterator]();
  let start = Buffer.alloc(0);
  while (!isEnough(start)) {
    const next = await iterator.next();
    if (next.done) break;
    start = Buffer.concat([start, next.value]);
  }
  async function* all(): Bytes {
    try {
      yield start;
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      // A reader that stops early must not leave the file open.
      await iterator.return?.();
    }
  }
  return [start, all()];
}

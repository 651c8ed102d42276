import { CLOSE_OBJECT, JsonScanner, MAX_BODY_BYTES, OPEN_OBJECT, UsageError } from "../core/index.ts";
import { messageEnds, PING, readMessage } from "./event-stream.ts";

/** One event of a stream, with the exact bytes that carried it. */
export interface Frame {
  bytes: Buffer;
  /** Absent for comments, keep-alives and blank lines. */
  data?: string;
  /** The data stood outside any `data:` line, where SSE clients do not look. */
  bare?: boolean;
}

/** A frame that we write: text, or bytes where the framing is binary. */
export type WrittenFrame = string | Buffer;

interface FramingDefinition {
  contentType: string;
  boundaries(): Boundaries;
  read(bytes: Buffer): Frame;
  /** What clients pass over between frames. */
  filler: Buffer;
}

// Gemini's Python SDK takes an SSE comment for JSON, and Ollama's SDKs do so with an empty line.
export const FRAMINGS = {
  sse: {
    contentType: "text/event-stream",
    boundaries: () => matchEnds(/(?:\r\n|\n|\r(?!\n)){2}/g),
    read: readEvent,
    filler: Buffer.from("\n\n"),
  },
  lines: {
    contentType: "application/x-ndjson",
    boundaries: () => matchEnds(/\n/g),
    read: (bytes) => ({ bytes, data: bytes.toString().trim() || undefined }),
    filler: Buffer.from(" "),
  },
  /** Gemini's stream without `alt=sse`: one JSON array that arrives element by element. */
  array: {
    contentType: "application/json",
    boundaries: elementEnds,
    read: (bytes) => ({
      bytes,
      data:
        bytes
          .toString()
          .trimEnd()
          .replace(/^[[,\]\s]+/, "") || undefined,
    }),
    filler: Buffer.from(" "),
  },
  events: {
    contentType: "application/vnd.amazon.eventstream",
    boundaries: messageEnds,
    read: readMessage,
    filler: PING,
  },
} satisfies Record<string, FramingDefinition>;

export type Framing = keyof typeof FRAMINGS;

/** Given the next chunk, returns the offsets in it at which frames end. */
type Boundaries = (chunk: Buffer) => number[];

/** Cuts a byte stream into frames, however it was cut into chunks. The frames' bytes add up to the stream. */
export class Framer {
  readonly #framing: Framing;
  readonly #boundaries: Boundaries;
  #pending: Buffer[] = [];
  #pendingBytes = 0;

  constructor(framing: Framing) {
    this.#framing = framing;
    this.#boundaries = FRAMINGS[framing].boundaries();
  }

  push(chunk: Buffer): Frame[] {
    let start = 0;
    const frames = this.#boundaries(chunk).map((end) => {
      this.#pending.push(end - start === chunk.length ? chunk : chunk.subarray(start, end));
      start = end;
      return this.#take();
    });
    if (start < chunk.length) this.#pending.push(chunk.subarray(start));
    this.#pendingBytes = (start > 0 ? 0 : this.#pendingBytes) + chunk.length - start;
    if (this.#pendingBytes > MAX_BODY_BYTES) {
      throw new UsageError(
        `A message is larger than the limit of ${MAX_BODY_BYTES / 2 ** 20} MB. Send less at a time.`,
      );
    }
    return frames;
  }

  /** Whatever is left, since servers often leave out the last blank line. */
  end(): Frame[] {
    return this.#pending.length > 0 ? [this.#take()] : [];
  }

  #take(): Frame {
    const [first, second] = this.#pending;
    const bytes = first && !second ? first : Buffer.concat(this.#pending);
    this.#pending = [];
    return FRAMINGS[this.#framing].read(bytes);
  }
}

function readEvent(bytes: Buffer): Frame {
  const text = bytes.toString().trim();
  const isOneLine = !text.includes("\n") && !text.includes("\r");
  if (isOneLine && text.startsWith("data:")) return { bytes, data: text.slice(5).trimStart() || undefined };
  const lines = text.split(/\r\n|\n|\r/);
  // Some servers put a time stamp, not JSON, in their pings.
  if (lines.some((line) => /^event: ?(?:ping|keep.?alive|heartbeat)$/i.test(line))) return { bytes };
  const data = lines.filter((line) => line.startsWith("data:")).map((line) => line.slice(5).trimStart());
  if (data.length > 0) return { bytes, data: data.join("\n") || undefined };
  return /^(?:$|:|event:|id:|retry:)/.test(text) ? { bytes } : { bytes, data: text, bare: true };
}

function matchEnds(boundary: RegExp): Boundaries {
  let carried = "";
  return (chunk) => {
    // In Latin-1, offsets are bytes.
    const text = carried + chunk.toString("latin1");
    const ends: number[] = [];
    while (boundary.test(text)) ends.push(boundary.lastIndex);
    const shift = carried.length;
    // A boundary is at most four bytes, so three are enough to find one that spans chunks.
    carried = text.slice(Math.max(ends.at(-1) ?? 0, text.length - 3));
    return ends.map((end) => end - shift);
  };
}

/** Where each outermost object ends. An error may come with no array around it. */
function elementEnds(): Boundaries {
  const scanner = new JsonScanner();
  let openObjects = 0;
  return (chunk) => {
    const ends: number[] = [];
    scanner.scan(chunk, (byte, offset) => {
      if (byte === OPEN_OBJECT) openObjects++;
      else if (byte === CLOSE_OBJECT && --openObjects === 0) ends.push(offset + 1);
      return false;
    });
    return ends;
  };
}

export function sseFrame(data: unknown, event?: string): string {
  return `${event ? `event: ${event}\n` : ""}data: ${JSON.stringify(data)}\n\n`;
}

export function joinFrames(frames: WrittenFrame[]): Buffer {
  return Buffer.concat(frames.map((frame) => Buffer.from(frame)));
}

/** The index of the first frame that holds `word`, or -1. */
export function frameWith(frames: WrittenFrame[], word: string): number {
  return frames.findIndex((frame) => (typeof frame === "string" ? frame : readMessage(frame).data)?.includes(word));
}

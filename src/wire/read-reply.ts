import { asString, blankReply, clip, isBlank, isObject, parseJson, type Reply } from "../core/index.ts";
import { errorIn, readError } from "./content.ts";
import type { StreamedReply } from "./dialect.ts";
import type { Dialect } from "./dialects.ts";
import { type Frame, Framer, type Framing } from "./frames.ts";

const KEEP_ALIVE = /^\W*(?:ping|keep.?alive|heartbeat)/i;
/** All the frames of a long stream at once would take many times its size. */
const STEP_BYTES = 64 * 1024;

/** Reads the body of a success that was not streamed: its text, or the JSON value that a log kept of it. */
export function readWholeReply(dialect: Dialect, body: unknown): Reply {
  const reply = blankReply();
  const value = typeof body === "string" ? parseJson(body.trim()) : body;
  if (isObject(value)) {
    dialect.readReply(value, reply);
    // Web frameworks word their errors as a lone `detail` or `message`.
    const stray = reply.finish || reply.text ? undefined : asString(value.detail ?? value.message ?? value.msg);
    readError(value, reply);
    reply.error ??= stray || undefined;
  } else if (typeof body === "string" && !isBlank(body)) {
    reply.error = notAReply(body);
  }
  return reply;
}

/** Assembles a streamed reply. `reply` is up to date after every frame. */
export class StreamReader {
  readonly reply: StreamedReply = {
    ...blankReply(),
    stream: { terminated: false, callOpen: false, unreadableFrames: 0, strayFragments: 0, unindexedCalls: 0 },
  };
  readonly #readEvent: ReturnType<Dialect["readStream"]>;
  /** An event other than a keep-alive has been read. */
  hasBegun = false;

  constructor(dialect: Dialect) {
    this.#readEvent = dialect.readStream(this.reply);
  }

  /** Returns the answer text that the frame added. */
  read(frame: Frame): string {
    // Slicing the new part off the whole text would copy all of it for every frame.
    const before = this.reply.text;
    this.reply.text = "";
    this.#apply(frame);
    const added = this.reply.text;
    this.reply.text = before + added;
    return added;
  }

  #apply({ data, bare }: Frame): void {
    const { reply } = this;
    // Clients stop reading at the closing event.
    if (data === undefined || reply.stream.terminated) return;
    if (data.startsWith("[DONE]")) {
      reply.stream.terminated = true;
      return;
    }
    const event = parseJson(data);
    const error = isObject(event) ? errorIn(event) : undefined;
    if (isObject(event) && (!bare || error)) {
      this.hasBegun ||= !KEEP_ALIVE.test(asString(event.type) ?? "");
      this.#readEvent(event);
      readError(event, reply);
    } else if (!this.hasBegun && data.startsWith("<")) {
      reply.error ??= notAReply(data);
    } else if (!bare && event === undefined && !KEEP_ALIVE.test(data)) {
      reply.stream.unreadableFrames++;
    }
  }
}

/** Reads a stream that has already ended, from the chunks in which it came. */
export function readStreamedReply(dialect: Dialect, framing: Framing, chunks: Iterable<Buffer>): Reply {
  const framer = new Framer(framing);
  const reader = new StreamReader(dialect);
  for (const chunk of chunks) {
    for (let start = 0; start < chunk.length; start += STEP_BYTES) {
      for (const frame of framer.push(chunk.subarray(start, start + STEP_BYTES))) reader.read(frame);
    }
  }
  for (const frame of framer.end()) reader.read(frame);
  return reader.reply;
}

function notAReply(body: string): string {
  return `${/^\s*</.test(body) ? "an HTML page" : "not JSON"}: ${clip(body.trim(), 200)}`;
}

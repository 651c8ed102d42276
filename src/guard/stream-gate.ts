import { isBlank, MAX_BODY_BYTES, type ModelRequest, type Reply } from "../core/index.ts";
import { BodyTooLarge } from "../http/index.ts";
import { type JudgeSettings, type StreamWatch, streamWatches } from "../judge/index.ts";
import {
  type Addition,
  amendStream,
  answerWatch,
  type Dialect,
  type Frame,
  Framer,
  type Framing,
  type StreamedReply,
  StreamReader,
} from "../wire/index.ts";

/** Decides how much of a stream may go to the client before the whole reply has been judged. */
export class StreamGate {
  readonly reply: StreamedReply;
  readonly #dialect: Dialect;
  readonly #framing: Framing;
  readonly #framer: Framer;
  readonly #reader: StreamReader;
  readonly #watches: StreamWatch[];
  /** Chunks, since a buffer for each small frame would take many times the stream's size. */
  readonly #held: Buffer[] = [];
  /** How many of the held bytes are in frames that have been read, and how many of those are safe to send. */
  #framed = 0;
  #safe = 0;
  #size = 0;
  #taken = 0;
  #hasText = false;
  #lastText?: Frame;
  /** How many calls and other parts the reply had when that frame came. */
  #partsAtText = -1;
  /** A rule wants what has come held back. */
  #isWatched = false;

  constructor(dialect: Dialect, framing: Framing, request: ModelRequest, settings: JudgeSettings) {
    this.#dialect = dialect;
    this.#framing = framing;
    this.#framer = new Framer(framing);
    this.#reader = new StreamReader(dialect);
    this.reply = this.#reader.reply;
    this.#watches = [...streamWatches(request, settings), ...answerWatch(request)];
  }

  /** The reply is complete or has failed, so there is nothing more to wait for. */
  get isOver(): boolean {
    return this.reply.stream.terminated || this.reply.error !== undefined;
  }

  /** Something other than keep-alives has come. */
  get hasBegun(): boolean {
    return this.#reader.hasBegun;
  }

  get isHolding(): boolean {
    return this.#held.length > 0;
  }

  /** About how many bytes stay in memory: those that are held, and what the reply says. */
  get kept(): number {
    const { text, reasoning, calls } = this.reply;
    const said = calls.reduce((sum, call) => sum + call.arguments.length, text.length + reasoning.length);
    return this.#size - this.#taken + said;
  }

  get hasSafeBytes(): boolean {
    return this.#safe > 0;
  }

  push(chunk: Buffer): void {
    this.#size += chunk.length;
    if (this.#size > MAX_BODY_BYTES) throw new BodyTooLarge();
    this.#held.push(chunk);
    for (const frame of this.#framer.push(chunk)) {
      const isWaiting = this.#safe < this.#framed;
      this.#read(frame);
      if (!this.#mayCloseText(frame, isWaiting) && this.#isSafe()) this.#safe = this.#framed;
    }
  }

  /** Takes in an unfinished last frame. It is never safe by itself, since an error frame could not follow it. */
  end(): void {
    for (const frame of this.#framer.end()) this.#read(frame);
  }

  takeSafe(): Buffer {
    const safe: Buffer[] = [];
    this.#framed -= this.#safe;
    this.#taken += this.#safe;
    for (const chunk of this.#held.splice(0)) {
      const size = Math.min(chunk.length, this.#safe);
      this.#safe -= size;
      if (size > 0) safe.push(size === chunk.length ? chunk : chunk.subarray(0, size));
      if (size < chunk.length) this.#held.push(chunk.subarray(size));
    }
    return safe.length === 1 && safe[0] ? safe[0] : Buffer.concat(safe);
  }

  /** For a reply that has passed. */
  takeAll(judged: Reply, addition?: Addition): Buffer {
    this.#safe = this.#framed;
    const held = this.takeSafe();
    if (!addition) return held;
    return amendStream(this.#dialect, this.#framing, { held, lastText: this.#lastText }, judged, addition);
  }

  #read(frame: Frame): void {
    this.#framed += frame.bytes.length;
    if (this.isOver) return;
    const text = this.#reader.read(frame);
    // Each must see every frame.
    this.#isWatched = this.#watches.filter((watch) => watch(this.reply, text)).length > 0;
    if (text === "") return;
    this.#lastText = frame;
    this.#partsAtText = this.#countParts();
    this.#hasText ||= !isBlank(text);
  }

  /** What follows the text may close it, and a notice has to come before that. A keep-alive need not wait. */
  #mayCloseText(frame: Frame, isWaiting: boolean): boolean {
    if (frame === this.#lastText || this.#partsAtText !== this.#countParts()) return false;
    return isWaiting || frame.data !== undefined;
  }

  #countParts(): number {
    const { calls, serverActions, reasoning } = this.reply;
    return calls.length + serverActions.length + reasoning.length;
  }

  #isSafe(): boolean {
    const { finish, stream, reasoning, refusal, calls, serverActions, hasMedia } = this.reply;
    // The finish reason waits for the verdict too: a client that has seen it takes the reply as whole.
    if (this.#isWatched || this.isOver || finish || stream.callOpen) return false;
    // Until there is real content the status line waits, so that an early failure can fall back.
    return this.#hasText || calls.length + serverActions.length > 0 || reasoning !== "" || refusal !== "" || hasMedia;
  }
}

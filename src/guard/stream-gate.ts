import { isBlank, MAX_BODY_BYTES, type ModelRequest } from "../core/index.ts";
import { BodyTooLarge } from "../http/index.ts";
import {
  callableNames,
  isAnswerCall,
  isBroken,
  isCutShort,
  MarkupWatch,
  mayBeJson,
  type RuleSettings,
  readsAsError,
  standingOf,
  stepsOf,
} from "../judge/index.ts";
import {
  type Addition,
  amendStream,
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
  readonly #markup?: MarkupWatch;
  readonly #holdsAll: boolean;
  /** Something stands, so a notice may have to go inside structured output. */
  readonly #holdsData: boolean;
  readonly #needsCall: boolean;
  /** Chunks, since a buffer for each small frame would take many times the stream's size. */
  readonly #held: Buffer[] = [];
  /** How many of the held bytes are in frames that have been read, and how many of those are safe to send. */
  #framed = 0;
  #safe = 0;
  #size = 0;
  #hasText = false;
  #lastText?: Frame;
  /** How many calls and other parts the reply had when that frame came. */
  #partsAtText = -1;
  #isJson?: boolean;
  #isOpen = false;
  #checkedCalls = 0;
  #hasCutCall = false;

  constructor(dialect: Dialect, framing: Framing, request: ModelRequest, settings: RuleSettings) {
    this.#dialect = dialect;
    this.#framing = framing;
    this.#framer = new Framer(framing);
    this.#reader = new StreamReader(dialect);
    this.reply = this.#reader.reply;
    // Holding back serves only a rule that may block.
    const mayBlock = (rule: string): boolean => (settings.rules?.[rule] ?? "error") === "error";
    const names = callableNames(request);
    if (names.size > 0 && mayBlock("tool-markup-leak")) this.#markup = new MarkupWatch(names);
    const { current, earlier } = standingOf(stepsOf(request, settings), request.turns);
    const choice = settings.rules?.["masked-failure"];
    this.#holdsData = choice !== "off" && current.length + earlier.length > 0;
    this.#holdsAll = choice ? choice === "error" && this.#holdsData : current.some(({ failure }) => isBroken(failure));
    this.#needsCall = mayBlock("tools-dropped") && request.toolChoice === "required";
  }

  /** The reply is complete or has failed, so there is nothing more to wait for. */
  get isOver(): boolean {
    return this.reply.stream.terminated || this.reply.error !== undefined;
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
    for (const chunk of this.#held.splice(0)) {
      const size = Math.min(chunk.length, this.#safe);
      this.#safe -= size;
      if (size > 0) safe.push(size === chunk.length ? chunk : chunk.subarray(0, size));
      if (size < chunk.length) this.#held.push(chunk.subarray(size));
    }
    return safe.length === 1 && safe[0] ? safe[0] : Buffer.concat(safe);
  }

  /** For a reply that has passed. */
  takeAll(addition?: Addition): Buffer {
    this.#safe = this.#framed;
    const held = this.takeSafe();
    if (!addition) return held;
    return amendStream(this.#dialect, this.#framing, { held, lastText: this.#lastText }, this.reply, addition);
  }

  #read(frame: Frame): void {
    this.#framed += frame.bytes.length;
    if (this.isOver) return;
    const text = this.#reader.read(frame);
    if (text === "") return;
    this.#lastText = frame;
    this.#partsAtText = this.#countParts();
    this.#hasText ||= !isBlank(text);
    if (this.#holdsData && this.#hasText) this.#isJson ??= mayBeJson(text) || text.trimStart().startsWith("`");
    this.#markup?.push(text);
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
    const { finish, stream, calls } = this.reply;
    // The finish reason waits for the verdict too: a client that has seen it takes the reply as whole.
    if (this.#holdsAll || this.isOver || finish || stream.callOpen) return false;
    if (this.#isJson || (this.#holdsData && calls.some(isAnswerCall))) return false;
    this.#hasCutCall ||= calls.slice(this.#checkedCalls).some(isCutShort);
    this.#checkedCalls = calls.length;
    if (this.#hasCutCall || stream.unreadableFrames > 0) return false;
    if (this.#hasText && this.#markup?.suspicious) return false;
    this.#isOpen ||= this.#hasRealContent();
    return this.#isOpen;
  }

  #hasRealContent(): boolean {
    const { text, reasoning, refusal, calls, serverActions, hasMedia } = this.reply;
    if (calls.length > 0 || serverActions.length > 0) return true;
    if (this.#needsCall) return false;
    return this.#hasText ? !readsAsError(text) : reasoning !== "" || refusal !== "" || hasMedia;
  }
}

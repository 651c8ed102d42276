import { setTimeout as sleep } from "node:timers/promises";
import {
  type Api,
  asObject,
  isBlank,
  type JsonObject,
  type ModelRequest,
  messageOf,
  parseJson,
} from "../../core/index.ts";
import { headersFor, urlFor } from "../../guard/index.ts";
import { collect, decode, type HeaderMap, headerOf, isSuccess, isTransient, type Send } from "../../http/index.ts";
import { answerStart, countWords, hasSubstance } from "../../judge/index.ts";
import { delayAfter } from "../../library/index.ts";
import {
  DIALECTS,
  type Dialect,
  type Edit,
  framingAt,
  readStreamedReply,
  readWholeReply,
  splice,
} from "../../wire/index.ts";
import { type Answer, complaintOf, NoReply, type Sent, TooLate, unlessCut } from "./answer.ts";
import type { Hop } from "./types.ts";

export const TIMEOUT_SECONDS = 180;
/** A model on a CPU reads about this many, so a long prompt gets more time. */
const SLOWEST_WORDS_A_SECOND = 10;
/** Short enough to bear from a slow model that rambles. One that reasons gets the next as soon as it needs it. */
const TOKEN_CAPS = [128, 2048, 8192];
const NEEDS_ROOM = /output limit was reached|higher max_tokens|greater than .{0,12}budget_tokens/i;
const HIDDEN_REASONING =
  /"(?:reasoning_tokens|thoughtsTokenCount)": ?[1-9]|"type": ?"(?:reasoning|(?:redacted_)?thinking)"/;
const RETRIES = 2;
const LONGEST_WAIT_MS = 20_000;

export interface LineOptions {
  send: Send;
  /** An abort rejects with its reason. Nothing else does: a dead hop is a result. */
  signal: AbortSignal;
  /** Seconds to wait for one small request. */
  timeout?: number;
}

export interface Question extends Partial<ModelRequest> {
  turns: ModelRequest["turns"];
  /** Applied in order to the written body. */
  amend?: ((body: JsonObject) => Edit[])[];
}

/** The way to one hop. It learns what the hop's requests must look like, and adds up what they cost. */
export class Line {
  readonly hop: Hop;
  readonly used = { requests: 0, inputTokens: 0, outputTokens: 0 };
  /** Every answer so far that held a tool call. */
  readonly called: Answer[] = [];
  api: Api;
  readonly #options: LineOptions;
  /** Fields of the Chat API that this hop has refused. */
  readonly #refused = new Set<string>();
  #capIndex = 0;

  constructor(hop: Hop, options: LineOptions) {
    this.hop = hop;
    this.api = hop.api ?? "openai-chat";
    this.#options = options;
  }

  /** Asks until there is a reply with room for its answer. Throws `NoReply` when there is none. */
  async ask(question: Question): Promise<Answer> {
    for (let retries = 0; ; ) {
      const answer = await this.askOnce(question);
      if (this.#adaptsTo(answer, question)) continue;
      if (isSuccess(answer.status)) return answer;
      const wait = delayAfter(++retries, headerOf(answer.headers, "retry-after"));
      if (!isTransient(answer.status) || retries > RETRIES || wait > LONGEST_WAIT_MS) {
        throw new NoReply(`the hop answered with status ${answer.status}`, answer.sent, answer);
      }
      await sleep(wait, undefined, { signal: this.#options.signal }).catch(() => this.#options.signal.throwIfAborted());
    }
  }

  /** One request, whatever its status. */
  async askOnce({ amend = [], ...question }: Question): Promise<Answer> {
    const dialect = DIALECTS[this.api];
    const defaults = { model: this.hop.model, tools: [], maxTokens: TOKEN_CAPS[this.#capIndex] };
    const request: ModelRequest = { toolChoice: "auto", stream: false, ...defaults, ...question };
    const { path, body } = dialect.writeRequest(request);
    if (this.#refused.has("max_tokens")) body.max_completion_tokens ??= body.max_tokens;
    for (const field of this.#refused) delete body[field];
    let json: Buffer = Buffer.from(JSON.stringify(body));
    for (const edits of amend) json = splice(json, edits(asObject(parseJson(json.toString()))));

    const sent = { api: this.api, url: endpointOf(this.hop, dialect, path), body: json.toString() };
    const { status, headers, bytes } = await this.#post(sent);
    const text = bytes.toString();
    const reply = request.stream
      ? readStreamedReply(dialect, framingAt(dialect, path), [bytes])
      : readWholeReply(dialect, text);
    this.used.inputTokens += reply.inputTokens ?? 0;
    this.used.outputTokens += reply.outputTokens ?? 0;
    const answer = { request, sent, status, headers, text, reply };
    if (reply.calls.length > 0) this.called.push(answer);
    return answer;
  }

  /** Whether a request that got no reply gets one now. */
  async resend(sent: Sent): Promise<boolean> {
    const response = await this.#post(sent).catch(unlessCut);
    return response !== undefined && isSuccess(response.status);
  }

  async #post(sent: Sent): Promise<{ status: number; headers: HeaderMap; bytes: Buffer }> {
    const { send, signal, timeout = TIMEOUT_SECONDS } = this.#options;
    const seconds = timeout + Math.floor(countWords(sent.body) / 1000) * (1000 / SLOWEST_WORDS_A_SECOND);
    const late = AbortSignal.timeout(seconds * 1000);
    this.used.requests++;
    try {
      const { status, headers, body } = await send({
        url: sent.url,
        method: "POST",
        headers: requestHeaders(this.hop, sent.api),
        body: Buffer.from(sent.body),
        signal: AbortSignal.any([signal, late]),
      });
      return { status, headers, bytes: await decode(headers, await collect(body)) };
    } catch (error) {
      signal.throwIfAborted();
      if (late.aborted) throw new TooLate(`no reply came in ${seconds} seconds`, sent);
      throw new NoReply(`the connection failed (${messageOf(error)})`, sent);
    }
  }

  /** Whether the answer taught us something that makes it worth asking again. */
  #adaptsTo(answer: Answer, question: Question): boolean {
    const complaint = isSuccess(answer.status) ? "" : complaintOf(answer);
    // Behind an alias, a model's name does not tell which fields it takes.
    const field = /max_completion_tokens/.test(complaint) ? "max_tokens" : /stream_options/.exec(complaint)?.[0];
    if (field && this.api === "openai-chat" && !this.#refused.has(field)) {
      this.#refused.add(field);
      return true;
    }
    const ranOut = NEEDS_ROOM.test(complaint) || lacksRoom(answer, this.#capIndex > 0);
    if (!ranOut || question.maxTokens || this.#capIndex === TOKEN_CAPS.length - 1) return false;
    this.#capIndex++;
    return true;
  }
}

/** Whether the cap cut off reasoning or a call. More room for a weak model that rambles would only cost minutes. */
function lacksRoom({ request, reply, text }: Answer, hasReasoned: boolean): boolean {
  if (reply.finish !== "length" && reply.outputTokens !== request.maxTokens) return false;
  const reasons = !isBlank(reply.reasoning) || answerStart(reply.text) > 0 || HIDDEN_REASONING.test(text);
  if (reasons || reply.calls.length > 0) return true;
  // With tools, a server's parser may hold back rambling that began like a call.
  return !hasSubstance(reply) && (hasReasoned || !request.tools?.length);
}

/** A URL may be a base, with or without `/v1`, or the endpoint itself. */
export function endpointOf({ url }: Hop, dialect: Dialect, path: string): URL {
  // Gemini's endpoint changes with the model, and for a stream.
  if (dialect.api !== "gemini" && dialect.endpoint.test(url.pathname))
    return new URL(url.origin + url.pathname + url.search);
  const base = new URL(url);
  base.pathname = url.pathname.replace(dialect.endpoint, "");
  return urlFor({ url: base, isPrimary: true, isTrusted: true }, path, dialect);
}

export function requestHeaders(hop: Hop, api: Api): HeaderMap {
  const version = api === "anthropic-messages" ? { "anthropic-version": "2023-06-01" } : {};
  const target = { ...hop, isPrimary: true, isTrusted: true };
  return headersFor(target, { "content-type": "application/json", ...version }, api);
}

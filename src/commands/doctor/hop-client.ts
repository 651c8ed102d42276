import { setTimeout as sleep } from "node:timers/promises";
import { asObject, isBlank, type JsonObject, type ModelRequest, messageOf, parseJson } from "../../core/index.ts";
import { headerOf, isSuccess, isTransient, type Send } from "../../http/index.ts";
import { answerStart, countWords, hasSubstance } from "../../judge/index.ts";
import { delayAfter } from "../../library/index.ts";
import { type Api, DIALECTS, type Edit, splice } from "../../wire/index.ts";
import { type Answer, errorTextOf, ignoreCrash, NoReply, type Sent, TimedOut } from "./answer.ts";
import { endpointOf, type Hop, post, type Received, readReply, requestHeaders } from "./http.ts";

export const TIMEOUT_SECONDS = 180;
/** How fast a model on a CPU reads. A long prompt gets that much more time. */
const SLOWEST_WORDS_A_SECOND = 10;
/** The first is low, since a slow model may ramble. The cap is raised when a model uses it up on reasoning. */
const TOKEN_CAPS = [128, 2048, 8192];
const CAP_TOO_LOW = /output limit was reached|higher max_tokens|greater than .{0,12}budget_tokens/i;
const HIDDEN_REASONING =
  /"(?:reasoning_tokens|thoughtsTokenCount)": ?[1-9]|"type": ?"(?:reasoning|(?:redacted_)?thinking)"/;
const RETRIES = 2;
const LONGEST_WAIT_MS = 20_000;

export interface HopClientOptions {
  send: Send;
  /** An abort rejects with its reason. Nothing else does: a dead hop is a result. */
  signal?: AbortSignal;
  /** Seconds to wait for one small request. */
  timeout?: number;
}

export interface Question extends Partial<ModelRequest> {
  turns: ModelRequest["turns"];
  /** Applied in order to the written body. */
  amend?: ((body: JsonObject) => Edit[])[];
}

/** Asks the model behind one hop. It adapts its requests to what the hop accepts, and adds up what they cost. */
export class HopClient {
  readonly hop: Hop;
  readonly used = { requests: 0, inputTokens: 0, outputTokens: 0 };
  /** Every answer so far that held a tool call. */
  readonly called: Answer[] = [];
  api: Api;
  readonly #options: HopClientOptions;
  /** Fields of the Chat API that this hop has refused. */
  readonly #refused = new Set<string>();
  readonly #found = new Map<unknown, unknown>();
  #capIndex = 0;

  constructor(hop: Hop, options: HopClientOptions) {
    this.hop = hop;
    this.api = hop.api ?? "openai-chat";
    this.#options = options;
  }

  /** Retries, and raises the token cap, until there is a reply. Throws `NoReply` when there is none. */
  async ask(question: Question): Promise<Answer> {
    for (let retries = 0; ; ) {
      const answer = await this.askOnce(question);
      if (this.#adaptsTo(answer, question)) continue;
      if (isSuccess(answer.status)) return answer;
      const wait = delayAfter(++retries, headerOf(answer.headers, "retry-after"));
      if (!isTransient(answer.status) || retries > RETRIES || wait > LONGEST_WAIT_MS) {
        throw new NoReply(`the hop answered with status ${answer.status}`, answer.sent, answer);
      }
      await sleep(wait, undefined, { signal: this.#options.signal }).catch(() =>
        this.#options.signal?.throwIfAborted(),
      );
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
    const reply = readReply(dialect, path, bytes, request.stream);
    this.used.inputTokens += reply.inputTokens ?? 0;
    this.used.outputTokens += reply.outputTokens ?? 0;
    const answer = { request, sent, status, headers, text, reply };
    if (reply.calls.length > 0) this.called.push(answer);
    return answer;
  }

  /** Whether a request that got no reply gets one now. */
  async resend(sent: Sent): Promise<boolean> {
    const response = await this.#post(sent).catch(ignoreCrash);
    return response !== undefined && isSuccess(response.status);
  }

  /** What `find` learns about this hop, which is asked only once. */
  async once<T>(find: (client: HopClient) => Promise<T>): Promise<T> {
    if (!this.#found.has(find)) this.#found.set(find, await find(this));
    return this.#found.get(find) as T;
  }

  async #post(sent: Sent): Promise<Received> {
    const { send, signal, timeout = TIMEOUT_SECONDS } = this.#options;
    const seconds = timeout + Math.floor(countWords(sent.body) / 1000) * (1000 / SLOWEST_WORDS_A_SECOND);
    const request = { url: sent.url, headers: requestHeaders(this.hop, sent.api), body: Buffer.from(sent.body) };
    this.used.requests++;
    const received = await post(send, request, seconds, signal);
    if (received.isLate) throw new TimedOut(`no reply came in ${seconds} seconds`, sent);
    if (received.isCut) throw new NoReply(`the connection failed (${messageOf(received.error)})`, sent);
    return received;
  }

  /** Drops a field that the hop refused, or raises the token cap. Returns whether to ask again. */
  #adaptsTo(answer: Answer, question: Question): boolean {
    const errorText = isSuccess(answer.status) ? "" : errorTextOf(answer);
    // Behind an alias, a model's name does not tell which fields it takes.
    const field = /max_completion_tokens/.test(errorText) ? "max_tokens" : /stream_options/.exec(errorText)?.[0];
    if (field && this.api === "openai-chat" && !this.#refused.has(field)) {
      this.#refused.add(field);
      return true;
    }
    const ranOut = CAP_TOO_LOW.test(errorText) || needsHigherCap(answer, this.#capIndex > 0);
    if (!ranOut || question.maxTokens || this.#capIndex === TOKEN_CAPS.length - 1) return false;
    this.#capIndex++;
    return true;
  }
}

/** Whether the cap cut off reasoning or a call. More room for a weak model that rambles would only cost minutes. */
function needsHigherCap({ request, reply, text }: Answer, hasReasoned: boolean): boolean {
  if (reply.finish !== "length" && reply.outputTokens !== request.maxTokens) return false;
  const reasons = !isBlank(reply.reasoning) || answerStart(reply.text) > 0 || HIDDEN_REASONING.test(text);
  if (reasons || reply.calls.length > 0) return true;
  // With tools, a server's parser may hold back rambling that began like a call.
  return !hasSubstance(reply) && (hasReasoned || !request.tools?.length);
}

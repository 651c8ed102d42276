import { DIALECTS, type Dialect, type WireError } from "../wire/index.ts";
import { type HeaderMap, type Outgoing, respond } from "./message.ts";

interface RefusalOptions {
  /** Only what may pass by itself is worth an SDK's retries. */
  mayRetry?: boolean;
  /** In seconds. It implies `mayRetry`. */
  retryAfter?: number;
  /** The upstream's own words. They are for the client alone, since they may quote the prompt. */
  upstreamSaid?: string;
  codes?: WireError["codes"];
}

/** An error that failloud itself answers with. */
export class Refusal extends Error implements WireError {
  readonly status: number;
  readonly code: string;
  readonly codes: WireError["codes"];
  readonly mayRetry: boolean;
  readonly retryAfter?: number;
  /** The message as it may be logged. */
  readonly summary: string;
  readonly #text: string;
  readonly #upstreamSaid?: string;

  constructor(
    status: number,
    code: string,
    text: string,
    { retryAfter, mayRetry = retryAfter !== undefined, upstreamSaid, codes }: RefusalOptions = {},
  ) {
    super(`failloud: ${code}: ${text}${upstreamSaid ? ` It said: ${upstreamSaid}` : ""}`);
    this.status = status;
    this.code = code;
    this.codes = codes;
    this.mayRetry = mayRetry;
    this.retryAfter = retryAfter;
    this.summary = `${code}: ${text}`;
    this.#text = text;
    this.#upstreamSaid = upstreamSaid;
  }

  withNotes(notes: string[]): Refusal {
    const { status, code, codes, mayRetry } = this;
    return new Refusal(status, code, [this.#text, ...notes].join(" "), {
      mayRetry,
      codes,
      upstreamSaid: this.#upstreamSaid,
    });
  }
}

export function refuse(outgoing: Outgoing, refusal: Refusal, dialect?: Dialect, headers?: HeaderMap): void {
  const { code, codes, message, mayRetry, retryAfter } = refusal;
  const status = dialect?.ignoresRetryHeader && !mayRetry && refusal.status >= 500 ? 424 : refusal.status;
  const error = (dialect ?? DIALECTS["openai-chat"]).errorBody({ status, code, codes, message });
  const own = { "content-type": "application/json", "x-should-retry": mayRetry ? undefined : "false" };
  const wait = retryAfter === undefined ? {} : { "retry-after": String(retryAfter) };
  respond(outgoing, status, { ...headers, ...own, ...wait }, Buffer.from(JSON.stringify(error)));
}

import { DIALECTS, type Dialect, type WireError } from "../wire/index.ts";
import { type HeaderMap, type Outgoing, respond } from "./message.ts";

interface RefusalOptions {
  /** Only what may pass by itself is worth an SDK's retries. */
  mayRetry?: boolean;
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
  /** The message as it may be logged. */
  readonly summary: string;

  constructor(
    status: number,
    code: string,
    text: string,
    { mayRetry = false, upstreamSaid, codes }: RefusalOptions = {},
  ) {
    super(`failloud: ${code}: ${text}${upstreamSaid ? ` It said: ${upstreamSaid}` : ""}`);
    this.status = status;
    this.code = code;
    this.codes = codes;
    this.mayRetry = mayRetry;
    this.summary = `${code}: ${text}`;
  }
}

export function refuse(outgoing: Outgoing, refusal: Refusal, dialect?: Dialect, headers?: HeaderMap): void {
  const body = Buffer.from(JSON.stringify((dialect ?? DIALECTS["openai-chat"]).errorBody(refusal)));
  const own = { "content-type": "application/json", "x-should-retry": refusal.mayRetry ? undefined : "false" };
  respond(outgoing, refusal.status, { ...headers, ...own }, body);
}

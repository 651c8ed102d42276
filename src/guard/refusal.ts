import type { Finding } from "../core/finding.ts";
import { redact } from "../core/redact.ts";
import { clip } from "../core/text.ts";
import type { Dialect, WireError } from "../wire/dialect.ts";
import { DIALECTS } from "../wire/dialects.ts";
import { type HeaderMap, type Outgoing, respond } from "./http.ts";

interface RefusalOptions {
  /** Only what may pass by itself is worth an SDK's retries. */
  mayRetry?: boolean;
  /** The upstream's own words. They are for the client alone, since they may quote the prompt. */
  upstreamSaid?: string;
}

/** An error that failloud itself answers with. */
export class Refusal extends Error implements WireError {
  readonly status: number;
  readonly code: string;
  readonly mayRetry: boolean;
  /** The message as it may be logged. */
  readonly summary: string;

  constructor(status: number, code: string, text: string, { mayRetry = false, upstreamSaid }: RefusalOptions = {}) {
    // A key that straddles the cut must be seen whole.
    const quote = upstreamSaid ? ` It said: ${clip(redact(upstreamSaid.slice(0, 1500), []), 500)}` : "";
    super(`failloud: ${code}: ${text}${quote}`);
    this.status = status;
    this.code = code;
    this.mayRetry = mayRetry;
    this.summary = `${code}: ${text}`;
  }
}

export function refusalFor(finding: Finding, status: number, upstreamSaid?: string): Refusal {
  return new Refusal(status, finding.rule, finding.message, { upstreamSaid });
}

export function refuse(outgoing: Outgoing, refusal: Refusal, dialect?: Dialect, headers?: HeaderMap): void {
  const body = Buffer.from(JSON.stringify((dialect ?? DIALECTS["openai-chat"]).errorBody(refusal)));
  const own = { "content-type": "application/json", "x-should-retry": refusal.mayRetry ? undefined : "false" };
  respond(outgoing, refusal.status, { ...headers, ...own }, body);
}

import type { Reply } from "../core/exchange.ts";
import type { Finding } from "../core/finding.ts";
import { realSecrets, redact, withPieces } from "../core/redact.ts";
import { clip } from "../core/text.ts";
import type { Dialect, WireError } from "../wire/dialect.ts";
import { DIALECTS } from "../wire/dialects.ts";
import { type HeaderMap, type Outgoing, respond } from "./message.ts";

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
    super(`failloud: ${code}: ${text}${upstreamSaid ? ` It said: ${upstreamSaid}` : ""}`);
    this.status = status;
    this.code = code;
    this.mayRetry = mayRetry;
    this.summary = `${code}: ${text}`;
  }
}

/** For a request that must not reach a model. */
export function refusalOfRequest(finding: Finding): Refusal {
  return new Refusal(424, finding.rule, finding.message);
}

/** For a reply that must not reach the client. An upstream may quote its own key, which the client never had. */
export function refusalOfReply(finding: Finding, { error = "" }: Reply, secrets: string[] = []): Refusal {
  // A key that straddles our cut must be seen whole. The quote of an error page was cut before it came here.
  const upstreamSaid = clip(redact(error.slice(0, 1500), withPieces(realSecrets(secrets))), 500);
  // Clients and frameworks retry a 502. That may mend a broken reply, but after a cover-up it only repeats the work.
  return new Refusal(finding.response === "stop" ? 424 : 502, finding.rule, finding.message, { upstreamSaid });
}

export function refuse(outgoing: Outgoing, refusal: Refusal, dialect?: Dialect, headers?: HeaderMap): void {
  const body = Buffer.from(JSON.stringify((dialect ?? DIALECTS["openai-chat"]).errorBody(refusal)));
  const own = { "content-type": "application/json", "x-should-retry": refusal.mayRetry ? undefined : "false" };
  respond(outgoing, refusal.status, { ...headers, ...own }, body);
}

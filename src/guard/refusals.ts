import { clip, type Finding, type Reply, realSecrets, redact, withPieces } from "../core/index.ts";
import { Refusal } from "../http/index.ts";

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

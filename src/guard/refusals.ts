import { blocks, clip, type Finding, realSecrets, redact, withPieces } from "../core/index.ts";
import { type NoRoom, Refusal } from "../http/index.ts";
import type { Call } from "./call.ts";
import type { AttemptFailure, JudgedReply } from "./result.ts";

const CAUTION = " The provider may have acted on this request, so look at what it did before you send it again.";

/** For a reply that the gateway has no room for. */
export function refusalOfReply({ leeway }: Call, noRoom: NoRoom): Refusal {
  return leeway.acts ? new Refusal(424, noRoom.code, `The gateway had no room for the reply.${CAUTION}`) : noRoom;
}

/** For a request that must not reach a model. */
export function refusalOfRequest(finding: Finding): Refusal {
  return new Refusal(424, finding.rule, finding.message);
}

/** For a reply that must not reach the client, if this is one. */
export function rejection(call: Call, judged: JudgedReply): Extract<AttemptFailure, { is: "rejected" }> | undefined {
  const finding = judged.findings.find(blocks);
  if (!finding) return undefined;
  // An upstream may quote its own key, which the client never had. It is blanked before the cut, which could split it.
  const said = judged.reply.error?.slice(0, 1500) ?? "";
  const secrets = withPieces(realSecrets(call.secrets()));
  const upstreamSaid = clip(redact(said, secrets), 500);
  const isClean = (text: string): boolean => redact(text, secrets) === text;
  const codes = Object.entries(judged.reply.errorCodes ?? {}).filter(([, code]) => isClean(JSON.stringify(code)));
  // Clients and frameworks retry a 502. That may mend a broken reply, but it repeats a cover-up, or what was done.
  const status = finding.response === "stop" || call.leeway.acts ? 424 : 502;
  const message = finding.message + (call.leeway.acts ? CAUTION : "");
  return {
    is: "rejected",
    refusal: new Refusal(status, finding.rule, message, { upstreamSaid, codes: Object.fromEntries(codes) }),
    finding,
    judged,
  };
}

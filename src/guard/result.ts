import { type Attempt, asObject, type CallRecord, type Crash, type Finding, type Reply } from "../core/index.ts";
import { type HeaderMap, isTransient, type Refusal } from "../http/index.ts";

/** How a call ended, once the client has its response. */
export type Ending = Pick<CallRecord, "outcome" | "reason" | "refusal">;

/** A reply, and what the rules made of it. */
export interface JudgedReply {
  reply: Reply;
  findings: Finding[];
  crashes: Crash[];
  /** Why no findings would not mean that it is sound. */
  unjudged?: string;
}

/** What became of one upstream's response. After all but an `AttemptFailure`, the client has its response. */
export type Delivery = { judged?: JudgedReply } & (
  | { is: "answered" }
  | { is: "ended"; ending: Ending }
  | AttemptFailure
);

/** An attempt of which the client has seen nothing. */
export type AttemptFailure =
  | { is: "rejected"; refusal: Refusal; finding: Finding; judged: JudgedReply }
  | { is: "error-status"; status: number; headers: HeaderMap; body: Buffer }
  /** One that `isCutShort` sent no byte of its body within `timeouts.firstByte`. */
  | { is: "unreachable"; refusal: Refusal; cause?: unknown; isCutShort?: boolean };

export type AttemptResult = Delivery & { attempt: Attempt };

/** Gives the `x-failloud-` headers for a response that starts at this moment. */
export type ReportHeaders = (judged?: JudgedReply) => HeaderMap;

/** With these, a provider says that it did not start. */
const TURNED_AWAY = new Set([429, 503, 529]);
const NEVER_CONNECTED = /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT|LEAF_SIGNATURE/;

/** Whether an upstream may have worked on a request. Where we cannot tell, it has. */
export function mayHaveStarted(result: AttemptResult): boolean {
  if (result.is === "error-status") return isTransient(result.status) && !TURNED_AWAY.has(result.status);
  if (result.is !== "unreachable") return true;
  const { code, syscall } = asObject(result.cause);
  return syscall !== "connect" && !NEVER_CONNECTED.test(String(code));
}

import { asNumber, asObject, asString, messageOf } from "../../core/index.ts";
import { broken, errorWith, type Failure, type FailureKind } from "../../judge/index.ts";

/** What went wrong with one attempt. */
export interface AttemptFailure extends Failure {
  /** What was thrown, or the result that was turned down. */
  cause?: unknown;
  status?: number;
  /** The server's `Retry-After` header. */
  retryAfter?: string;
  /** The connection failed, whatever the kind. */
  isDropped?: boolean;
}

const TRANSIENT_KINDS: FailureKind[] = ["error-page", "rate-limit", "timeout", "cut-off", "empty"];
const DROPPED =
  /\b(?:ECONN(?:REFUSED|RESET|ABORTED)|EPIPE|EAI_AGAIN|E(?:HOST|NET)UNREACH|UND_ERR_SOCKET)\b|fetch failed$/;
const MAX_CAUSES = 5;

export function isTransient({ kind, status = 0, isDropped }: AttemptFailure): boolean {
  if (status >= 400) return status === 408 || status === 429 || (status >= 500 && status !== 501);
  return isDropped === true || TRANSIENT_KINDS.includes(kind);
}

/** `shown` is what the body says, which may tell a wall from a plain error. */
export function statusFailure(status: number, shown?: Failure): AttemptFailure {
  const reason = `it has HTTP status ${status}`;
  if (status < 400) return { ...broken("contract", `${reason}, which is not accepted`), status };
  const { kind } = errorWith("error-page", reason, "", status);
  const isWall = shown?.confident && /-wall$|-challenge$/.test(shown.kind);
  return { ...broken(isWall ? shown.kind : kind, reason, shown?.quote), status };
}

export function thrownFailure(error: unknown): AttemptFailure {
  const chain = [asObject(error)];
  for (let link = chain[0]; link?.cause && chain.length < MAX_CAUSES; link = chain.at(-1)) {
    chain.push(asObject(link.cause));
  }
  // An error's message may quote data or a key. Its name and code do not.
  const word = (value: unknown): string[] => asString(value)?.match(/^\w{1,50}$/) ?? [];
  const marks = [...word(chain[0]?.name), ...chain.flatMap(({ code }) => word(code))];
  const said = `${marks.join(" ")}: ${messageOf(error)}`;
  const { status: own, statusCode, response } = asObject(error);
  const status = asNumber(own ?? statusCode ?? asObject(response).status ?? asObject(response).statusCode);
  const { kind } = errorWith("declared-error", "", said, status);
  return {
    ...broken(kind, `it threw ${marks.join(" ") || "an error"}`, messageOf(error)),
    cause: error,
    isDropped: saysDropped(said),
    ...(status !== undefined && status >= 400 && status < 600 && { status }),
  };
}

export function saysDropped(message: string): boolean {
  return DROPPED.test(message);
}

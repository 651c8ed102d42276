import { asObject } from "../core/index.ts";
import { headerOf, isTransient } from "../http/index.ts";
import type { Dialect, ProviderState } from "../wire/index.ts";
import type { HttpCall, ReadRequest } from "./call.ts";
import type { AttemptResult } from "./result.ts";
import type { ChainLink } from "./upstream.ts";

/** What limits the guard's freedom to change a request, or to send it again. */
export interface Leeway extends ProviderState {
  /** The client signed these very bytes, so no other body can go out under its headers. */
  isSigned: boolean;
  /** A correction would be done twice, be stored, or be missing from the history that its answer is tied to. */
  cannotCorrect: boolean;
}

/** From version 5, Claude may think without being asked to. */
const BINDING_MODEL = /claude-[a-z]+-(?:[5-9]|[1-9]\d)\b/i;
const SIGNATURE = /^(?:AWS4-|Signature )/;
const BODY_DIGESTS = ["content-digest", "content-md5", "digest"];

/** With these, a provider says that it did not start. */
const TURNED_AWAY = new Set([429, 503, 529]);
const NEVER_CONNECTED = /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT|LEAF_SIGNATURE/;

export function leewayOf({ incoming }: HttpCall, dialect: Dialect, read: ReadRequest, chain: ChainLink[]): Leeway {
  const { headers } = incoming;
  const state = dialect.readState(read.body);
  const binds = state.binds || chain.some(({ model = read.request.model }) => BINDING_MODEL.test(model ?? ""));
  const isSigned =
    SIGNATURE.test(headerOf(headers, "authorization") ?? "") || BODY_DIGESTS.some((name) => headers[name]);
  return { ...state, binds, isSigned, cannotCorrect: Boolean(isSigned || binds || state.isBound || state.acts) };
}

/** Whether an upstream may have worked on a request. Where we cannot tell, it has. */
export function mayHaveStarted(result: AttemptResult): boolean {
  if (result.is === "error-status") return isTransient(result.status) && !TURNED_AWAY.has(result.status);
  if (result.is !== "unreachable") return true;
  const { code, syscall } = asObject(result.cause);
  return syscall !== "connect" && !NEVER_CONNECTED.test(String(code));
}

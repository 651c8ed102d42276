import type { JsonObject, ModelRequest } from "../core/index.ts";
import { type HeaderMap, headerOf } from "../http/index.ts";
import type { Dialect, ProviderState } from "../wire/index.ts";
import { type ChainLink, speaks } from "./upstream.ts";

/** What limits the guard's freedom to change a request, or to send it again. */
export interface Leeway extends ProviderState {
  /** The client signed these very bytes, so no other body can go out under its headers. */
  isSigned: boolean;
  /** The client will send this history again, tied to thinking, and it must fit then with or without us. */
  goesAsItCame: boolean;
  /** A correction would be done twice, be stored, or be missing from the history that its answer is tied to. */
  cannotCorrect: boolean;
}

/** From version 5, Claude may think without being asked to. */
const BINDING_MODEL = /claude-[a-z]+-(?:[5-9]|[1-9]\d)\b/i;
const SIGNATURE = /^(?:AWS4-|Signature )/;
const BODY_DIGESTS = ["content-digest", "content-md5", "digest"];

/** Whether the caller has signed the host, the path and the body of its request. */
export function hasSignature(headers: HeaderMap): boolean {
  return SIGNATURE.test(headerOf(headers, "authorization") ?? "");
}

export function leewayOf(
  headers: HeaderMap,
  dialect: Dialect,
  read: { body: JsonObject; request: ModelRequest },
  chain: Pick<ChainLink, "model" | "key" | "isFallback" | "apis">[],
): Leeway {
  const state = dialect.readState(read.body);
  const models = chain.filter((link) => speaks(link, dialect.api)).map(({ model = read.request.model }) => model);
  const binds = state.binds || models.some((model) => BINDING_MODEL.test(model ?? ""));
  // An upstream's own key takes the signature's place.
  const isSigned = (hasSignature(headers) && !chain[0]?.key) || BODY_DIGESTS.some((name) => headers[name]);
  const isTied = Boolean(binds || state.isBound);
  const cannotCorrect = Boolean(isSigned || isTied || state.acts);
  return { ...state, binds, isSigned, goesAsItCame: isTied && !state.continues, cannotCorrect };
}

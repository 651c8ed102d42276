import { decode, headerOf } from "../http/index.ts";
import type { Call } from "./call.ts";
import { hasSignature } from "./leeway.ts";
import type { AttemptFailure } from "./result.ts";
import type { ChainLink } from "./upstream.ts";

/** What an error status can mean, where that changes what the chain does or says. */
export type ErrorCause = "too-long" | "other-dialect" | "signed-for-gateway";

export const NO_MODEL =
  /\b(?:model|deployment)s?(?:\b|_).{0,160}(?:not[ _]found|not exist|not (?:a |an )?(?:available|configured|supported|allowed|valid)|no access)|(?:unknown|invalid|unsupported|no such|not allowed to access|have access to) (?:model|alias|deployment)/is;

/** Only some providers have a code for it. The others name the window, or say that the input is over a limit. */
const TOO_LONG =
  /context[ _-]?(?:length|window|size|limit)|(?:prompt|input|model)[ _](?:token[ _])?(?:length|count|tokens).{0,80}(?:exceed|is \d)|(?:prompt|input) (?:is )?too (?:long|large)|too many (?:\w+ )?tokens|(?:exceeds?|longer than) the max\w* (?:model|sequence) length|`?inputs`? tokens \+/i;

export async function causeOf(
  { incoming }: Call,
  target: ChainLink,
  failure: AttemptFailure,
): Promise<ErrorCause | undefined> {
  if (failure.is !== "error-status") return undefined;
  const { status, headers, body } = failure;
  const said = (await decode(headers, body).catch(() => body)).toString("utf8", 0, 4000);
  if (status === 413 || ([400, 422].includes(status) && TOO_LONG.test(said))) return "too-long";
  // A page that says "not found" may quote the path, which may hold the word "model".
  const namesModel = NO_MODEL.test(said.replace(/\/[\w%@:./-]+/g, ""));
  if (target.isFallback && [404, 405, 501].includes(status) && !namesModel) return "other-dialect";
  const isRedirected = hasSignature(incoming.headers) && (incoming.headers.host ?? target.url.host) !== target.url.host;
  const isRefused = headerOf(headers, "x-amzn-errortype")?.startsWith("InvalidSignatureException");
  return isRedirected && isRefused ? "signed-for-gateway" : undefined;
}

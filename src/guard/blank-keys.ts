import { realSecrets, withPieces } from "../core/index.ts";
import {
  collect,
  decodableOnly,
  decode,
  decodeStream,
  endToEnd,
  type HeaderMap,
  headerOf,
  isDecodable,
  isSuccess,
  type Send,
  type UpstreamResponse,
} from "../http/index.ts";
import { credentialsOf } from "./credentials.ts";
import { type ChainLink, headersFor } from "./upstream.ts";

type Body = UpstreamResponse["body"];

/** Wraps `send`, so that nothing which comes back holds a credential of `target`. The caller never had those. */
export function blankingKeys(send: Send, target: ChainLink): Send {
  const own = credentialsOf(target);
  if (own.length === 0) return send;
  const login = headerOf(headersFor(target, {}), "authorization")?.replace(/^\w+ /, "");
  const keys = realSecrets(login ? [...own, login] : own);
  if (keys.length === 0) return send;
  const [all, unmistakable] = [spellingsOf(keys), spellingsOf(keys.filter(isUnmistakable))];

  return async (request) => {
    const accepted = headerOf(request.headers, "accept-encoding");
    const offer = accepted ? { "accept-encoding": decodableOnly(accepted) } : {};
    const { status, headers, body } = await send({ ...request, headers: { ...request.headers, ...offer } });
    const sought = isSuccess(status) ? unmistakable : all;
    const shown = blankHeaders(headers, all);
    const isEmpty = request.method === "HEAD" || status === 204 || status === 304 || headers["content-length"] === "0";
    if (sought.length === 0 || isEmpty || !isDecodable(headers)) return { status, headers: shown, body };
    // A compressed body of known length can be searched first, so that a clean one passes byte for byte.
    const whole = headers["content-encoding"] && headers["content-length"] ? await collect(body) : undefined;
    if (whole && isSuccess(status) && !(await holdsAny(headers, whole, sought))) {
      return { status, headers: shown, body: [whole] };
    }
    const plain = decodeStream(headers, whole ? [whole] : body);
    return {
      status,
      headers: headers["content-encoding"] ? endToEnd(shown, "content-encoding", "content-length") : shown,
      body: isSuccess(status) ? blankAsItComes(plain, sought) : blankError(plain, sought),
    };
  };
}

/** A good answer may well say "lm-studio" or "12345678", and must not be changed for it. */
function isUnmistakable(key: string): boolean {
  return key.length >= 16 || (/\d/.test(key) && /\D/.test(key) && key.length >= 7);
}

async function holdsAny(headers: HeaderMap, compressed: Buffer, keys: string[]): Promise<boolean> {
  const plain = await decode(headers, compressed);
  return keys.some((key) => plain.includes(key, 0, "latin1"));
}

/** As it is, in a URL, and in JSON. The longest come first, since blanking one could hide another from the search. */
function spellingsOf(keys: string[]): string[] {
  const all = keys.flatMap((key) => {
    const inJson = JSON.stringify(key).slice(1, -1);
    return [key, encodeURIComponent(key), inJson, inJson.replaceAll("/", "\\/")];
  });
  return [...new Set(all.map((key) => Buffer.from(key).toString("latin1")))].sort((a, b) => b.length - a.length);
}

/** Unlike `redact`, it guesses nothing, since clients parse this text. The length stays. */
function blank(text: string, keys: string[]): string {
  return keys.reduce((rest, key) => rest.replaceAll(key, "*".repeat(key.length)), text);
}

function blankHeaders(headers: HeaderMap, keys: string[]): HeaderMap {
  const fields = Object.entries(headers).map(([name, value]) => [
    name,
    typeof value === "string" ? blank(value, keys) : value?.map((each) => blank(each, keys)),
  ]);
  return Object.fromEntries(fields);
}

/** An error may quote only a part of a key. */
async function* blankError(body: Body, keys: string[]): AsyncGenerator<Buffer> {
  const pieces = withPieces(keys.filter((key) => /\d/.test(key) && !key.includes("\\")));
  yield Buffer.from(blank((await collect(body)).toString("latin1"), [...keys, ...pieces]), "latin1");
}

/** Errors come under status 200 too. Only the end of a chunk that may begin a key waits for the next. */
async function* blankAsItComes(body: Body, keys: string[]): AsyncGenerator<Buffer> {
  let held = "";
  for await (const chunk of body) {
    const text = blank(held + chunk.toString("latin1"), keys);
    let safe = Math.max(0, text.length - (keys[0]?.length ?? 0));
    while (safe < text.length && !keys.some((key) => key.startsWith(text.slice(safe)))) safe++;
    held = text.slice(safe);
    if (safe > 0) yield Buffer.from(text.slice(0, safe), "latin1");
  }
  if (held) yield Buffer.from(held, "latin1");
}

import { isObject, MAX_BODY_BYTES, MAX_NESTING, MAX_VALUES, parseJson } from "../core/index.ts";
import {
  BodyTooLarge,
  type Claim,
  collect,
  decode,
  type Incoming,
  Meter,
  NoRoom,
  Refusal,
  textOf,
  UNBOUNDED,
} from "../http/index.ts";
import { type Dialect, dialectOf, isModelCall, liftRequest, nestsDeeperThan } from "../wire/index.ts";
import type { ReadRequest } from "./call.ts";

/** Returns only the bytes when they are not a request of the dialect. Throws a `Refusal` past the limits. */
export async function readRequest(
  incoming: Pick<Incoming, "path" | "headers" | "body">,
  dialect: Dialect,
  claim = UNBOUNDED,
): Promise<ReadRequest | Buffer> {
  const { raw, json, weight } = await readBody(incoming, claim);
  if (!json) return raw;
  const body = parseJson((await textOf(json)).trimStart());
  const request = isObject(body) && dialect.readRequest(body, incoming.path);
  return request ? { raw, json, weight, body, request: liftRequest(request, body) } : raw;
}

/** `json` is absent when the body cannot be decompressed. Throws a `Refusal` past the limits. */
export async function readBody(
  { headers, body }: Pick<Incoming, "headers" | "body">,
  claim: Claim,
): Promise<{ raw: Buffer; json?: Buffer; weight: number }> {
  if (Number(headers["content-length"]) > claim.largestBody) throw tooLarge(claim);
  const sent = new Meter(claim, "request", headers["content-length"]);
  const decoded = new Meter(claim, "request");
  const raw = await collect(body, sent).catch((error: unknown) => {
    throw error instanceof BodyTooLarge ? tooLarge(claim, sent) : error;
  });
  const json = await decode(headers, raw, decoded).catch((error: unknown) => {
    if (error instanceof NoRoom) throw error;
    if (error instanceof BodyTooLarge) throw tooLarge(claim, decoded);
  });
  const meter = json === raw ? sent : decoded;
  if (!json) return { raw, weight: sent.weight };
  if (nestsDeeperThan(json, MAX_NESTING)) {
    throw new Refusal(400, "too-deep", `The request nests more than ${MAX_NESTING} levels deep. Flatten it.`);
  }
  if (meter.values > MAX_VALUES) throw tooLarge(claim, meter);
  return { raw, json, weight: meter.weight };
}

/** `isModelCall` for a body as it travels. One that cannot be decompressed is known by its path alone. */
export async function carriesModelCall(
  incoming: Pick<Incoming, "method" | "path" | "headers">,
  raw: Buffer,
): Promise<boolean> {
  const json = await decode(incoming.headers, raw).catch(() => undefined);
  return json ? isModelCall(incoming, json.toString()) : dialectOf(incoming) !== undefined;
}

function tooLarge({ largestBody }: Claim, meter?: Meter): Refusal {
  const excess =
    meter && meter.values > MAX_VALUES
      ? "holds more than a million JSON values"
      : `is larger than ${largestBody / 2 ** 20} MB${largestBody < MAX_BODY_BYTES ? ", half of `serve.megabytesInFlight`" : ""}`;
  return new Refusal(413, "too-large", `The request ${excess}. Upload large files, and refer to them.`);
}

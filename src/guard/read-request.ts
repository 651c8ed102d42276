import { isObject, MAX_BODY_BYTES, MAX_NESTING, parseJson } from "../core/index.ts";
import { BodyTooLarge, collect, decode, type Incoming, Refusal } from "../http/index.ts";
import { type Dialect, dialectOf, isModelCall, liftRequest, nestsDeeperThan } from "../wire/index.ts";
import type { ReadRequest } from "./call.ts";

/** Returns only the bytes when they are not a request of the dialect. Throws a `Refusal` past the limits. */
export async function readRequest(
  incoming: Pick<Incoming, "path" | "headers" | "body">,
  dialect: Dialect,
): Promise<ReadRequest | Buffer> {
  const { raw, json } = await readBody(incoming);
  if (!json) return raw;
  const body = parseJson(json.toString().trimStart());
  const request = isObject(body) && dialect.readRequest(body, incoming.path);
  return request ? { raw, json, body, request: liftRequest(request, body) } : raw;
}

/** `json` is absent when the body cannot be decompressed. Throws a `Refusal` past the limits. */
export async function readBody(incoming: Pick<Incoming, "headers" | "body">): Promise<{ raw: Buffer; json?: Buffer }> {
  if (Number(incoming.headers["content-length"]) > MAX_BODY_BYTES) throw tooLarge();
  const raw = await collect(incoming.body).catch((error: unknown) => {
    throw error instanceof BodyTooLarge ? tooLarge() : error;
  });
  const json = await decode(incoming.headers, raw).catch((error: unknown) => {
    if (error instanceof BodyTooLarge) throw tooLarge();
  });
  if (!json) return { raw };
  if (nestsDeeperThan(json, MAX_NESTING)) {
    throw new Refusal(400, "too-deep", `The request nests more than ${MAX_NESTING} levels deep. Flatten it.`);
  }
  return { raw, json };
}

/** `isModelCall` for a body as it travels. One that cannot be decompressed is known by its path alone. */
export async function carriesModelCall(
  incoming: Pick<Incoming, "method" | "path" | "headers">,
  raw: Buffer,
): Promise<boolean> {
  const json = await decode(incoming.headers, raw).catch(() => undefined);
  return json ? isModelCall(incoming, json.toString()) : dialectOf(incoming) !== undefined;
}

function tooLarge(): Refusal {
  const message = `The request is larger than ${MAX_BODY_BYTES / 2 ** 20} MB. Upload large files, and refer to them.`;
  return new Refusal(413, "too-large", message);
}

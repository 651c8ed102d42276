import { asNumber, asObject, asString, isObject } from "../../core/index.ts";

export type HeaderReader = Pick<Headers, "get">;

interface ClientResponse {
  status: number;
  headers: HeaderReader;
  body: unknown;
}

/** The parts of a response of axios, got, superagent, undici's `request` and the like. `undefined` for other values. */
export function clientResponse(value: unknown): ClientResponse | undefined {
  const response = asObject(value);
  const { headers, data, text, body } = response;
  const status = asNumber(response.status) ?? asNumber(response.statusCode) ?? 0;
  // A record of one's own may well have a `status` too.
  if (status < 100 || status > 599 || !isObject(headers) || !("data" in response || "body" in response))
    return undefined;
  const get = (name: string): string | null =>
    asString(typeof headers.get === "function" ? headers.get(name) : headers[name]) ?? null;
  // superagent's `body` is `{}` for whatever it does not parse.
  return { status, headers: { get }, body: data ?? asString(text) ?? body };
}

export function isStream(value: unknown): value is AsyncIterable<unknown> {
  // got's response is the stream that its body was read from.
  return Symbol.asyncIterator in asObject(value) && !clientResponse(value);
}

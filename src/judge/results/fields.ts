import { isBlank, isObject, type JsonObject } from "../../core/index.ts";

/** An object's fields by a name that ignores style: `status_code`, `statusCode` and `Status Code` are `statuscode`. */
export type Fields = ReadonlyMap<string, unknown>;

/** Wrappers and error bodies are small. An object with more keys than this is data. */
const MAX_KEYS = 24;

export function fieldsOf(object: JsonObject): Fields | undefined {
  const keys = Object.keys(object);
  if (keys.length > MAX_KEYS) return undefined;
  return new Map(keys.map((key) => [key.toLowerCase().replace(/[\s_@$.-]/g, ""), object[key]]));
}

/** The first of these fields that holds something. */
export function pick(fields: Fields, names: Iterable<string>): unknown {
  for (const name of names) if (!isHollow(fields.get(name))) return fields.get(name);
  return undefined;
}

/** Nothing, or containers of nothing. */
export function isHollow(value: unknown, depth = 0): boolean {
  if (value === undefined || value === null || (typeof value === "string" && isBlank(value))) return true;
  if (depth > 3) return false;
  const inner = Array.isArray(value) ? value : isObject(value) ? Object.values(value) : undefined;
  return inner?.every((item) => isHollow(item, depth + 1)) ?? false;
}

const STATUS_KEYS = ["statuscode", "httpstatus", "httpstatuscode", "httpcode", "status", "code", "cod", "responsecode"];

export function httpStatusIn(fields: Fields): number | undefined {
  for (const key of STATUS_KEYS) {
    const value = fields.get(key);
    const digits = typeof value === "string" || typeof value === "number" ? /^[1-5]\d\d(?= |$)/.exec(`${value}`) : null;
    if (digits) return Number(digits[0]);
  }
  return undefined;
}

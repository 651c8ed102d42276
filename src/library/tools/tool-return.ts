import { Readable } from "node:stream";
import { asObject, isBlank, parseJson } from "../../core/index.ts";
import { collect } from "../../http/index.ts";
import { textOf } from "./charset.ts";
import { clientResponse, type HeaderReader, isStream } from "./client-response.ts";
import { isMcpResult, readMcpResult } from "./mcp-result.ts";

/** A tool's result in the forms that the checks need. */
export interface ToolReturn {
  /** The result itself, or the body of a `Response`. */
  value: unknown;
  /** What a schema describes. */
  payload: unknown;
  /** What the rule judges. */
  text: string;
  /** It holds something that is not text, so no text does not mean empty. */
  hasMedia?: boolean;
  flagged?: boolean;
  /** It was announced as JSON and is not. */
  isGarbled?: boolean;
  status?: number;
  headers?: HeaderReader;
}

export async function read(value: unknown): Promise<ToolReturn> {
  // Some handlers return what they caught.
  if (value instanceof Error) throw value;
  if (isResponse(value)) return readResponse(value);
  if (isMcpResult(value)) return { value, ...readMcpResult(value) };
  const { status, headers, body: payload } = clientResponse(value) ?? { body: value };
  // A download may turn out to be an error page.
  const decoded =
    headers && Buffer.isBuffer(payload) ? await textOf(payload, headers.get("content-type") ?? "") : undefined;
  const text = typeof payload === "string" ? payload : (decoded ?? serialise(payload));
  return { value, payload, text: text ?? "", hasMedia: text === undefined, status, headers };
}

/** undici and node-fetch each have a class of their own. */
function isResponse(value: unknown): value is Response {
  const { status, arrayBuffer, headers } = asObject(value);
  return typeof status === "number" && typeof arrayBuffer === "function" && typeof asObject(headers).get === "function";
}

async function readResponse({ status, headers, body }: Response): Promise<ToolReturn> {
  const bytes = await collect(body ? Readable.from(body, { objectMode: false }) : []);
  const contentType = headers.get("content-type") ?? "";
  const text = await textOf(bytes, contentType);
  const returned = (value: unknown): ToolReturn => ({ value, payload: value, text: text ?? "", status, headers });
  if (bytes.length === 0) return returned(undefined);
  if (text === undefined) return { ...returned(bytes), hasMedia: true };
  if (!/[/+]json\s*(?:;|$)/i.test(contentType) || isBlank(text)) return returned(text);
  const json = parseJson(text);
  // A range of a JSON file is no JSON.
  return json === undefined ? { ...returned(text), isGarbled: status !== 206 } : returned(json);
}

/** `undefined` for what JSON cannot show, such as bytes, a stream, a cycle, or an object with private state. */
function serialise(value: unknown): string | undefined {
  if (isStream(value)) return undefined;
  if (ArrayBuffer.isView(value)) return value.byteLength === 0 ? "" : undefined;
  try {
    const json = JSON.stringify(value ?? null, (_key, part: unknown) => {
      if (part instanceof Map || part instanceof Set) return [...part];
      return typeof part === "bigint" ? String(part) : part;
    });
    return json === "{}" && ![Object, undefined].includes(value?.constructor as never) ? undefined : json;
  } catch {
    return undefined;
  }
}

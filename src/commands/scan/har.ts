import { asObject, asString, type JsonObject } from "../../core/index.ts";
import { dialectAt, FRAMINGS, Framer, hasModelPath, isModelCall, UnreadableRow } from "../../wire/index.ts";

/** A HAR entry as an exchange row, or `undefined` when it is no model call. */
export function harRow(entry: JsonObject): JsonObject | undefined {
  const request = asObject(entry.request);
  const response = asObject(entry.response);
  const url = asString(request.url) ?? "";
  const line = { method: asString(request.method)?.toUpperCase() ?? "", path: url };
  if (!hasModelPath(line)) return undefined;
  const api = dialectAt(url)?.api;
  const sent = bodyOf(request.postData);
  if (api && !sent) throw new UnreadableRow("the entry has no request body; export the HAR file with its content");
  if (!sent || !isModelCall(line, sent)) return undefined;
  if (!api) throw new UnreadableRow("the call is in no dialect that failloud reads");

  const { status } = response;
  const received = bodyOf(response.content);
  // Browsers leave out bodies that they did not keep, which must not read as empty replies.
  if (!received && Number(status) >= 200 && Number(status) < 300) {
    throw new UnreadableRow("the entry has no response body; export the HAR file with its content");
  }
  return { api, url, request: sent, status, response: received, time: entry.startedDateTime };
}

function bodyOf(content: unknown): string | undefined {
  const { text, encoding, mimeType } = asObject(content);
  if (typeof text !== "string" || encoding !== "base64") return asString(text);
  const bytes = Buffer.from(text, "base64");
  if (mimeType !== FRAMINGS.events.contentType) return bytes.toString();
  return new Framer("events")
    .push(bytes)
    .map(({ data = "" }) => data)
    .join("\n");
}

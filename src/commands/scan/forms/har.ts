import { asObject, asString, hasTooManyValues, type JsonObject } from "../../../core/index.ts";
import { dialectAt, FRAMINGS, Framer, hasModelPath, isModelCall, UnreadableRow } from "../../../wire/index.ts";
import { TOO_MANY } from "../files/splitter.ts";
import type { Form } from "./form.ts";

export const har: Form = {
  name: "HAR",
  reads: "The model calls of a file that was exported with its content",
  fits: ({ request }) => typeof asObject(request).url === "string" && typeof asObject(request).method === "string",
  read(entry) {
    const row = harRow(entry);
    return row ? [{ is: "call", row }] : [];
  },
};

export function harRow(entry: JsonObject): JsonObject | undefined {
  const { method, url, postData } = asObject(entry.request);
  const { status, content } = asObject(entry.response);
  const time = entry.startedDateTime;
  return httpRow({ method, url, status, time, sent: () => bodyOf(postData), received: () => bodyOf(content) });
}

interface HttpCall extends Record<"method" | "url" | "status" | "time", unknown> {
  sent(): string | undefined;
  received(): string | undefined;
}

/** A recorded HTTP call as an exchange row, or `undefined` when it is no model call. */
export function httpRow(call: HttpCall): JsonObject | undefined {
  const { status, time } = call;
  const url = asString(call.url) ?? "";
  const line = { method: asString(call.method)?.toUpperCase() ?? "", path: url };
  if (!hasModelPath(line)) return undefined;
  const api = dialectAt(url)?.api;
  const sent = bounded(call.sent());
  if (api && !sent) throw new UnreadableRow("the entry has no request body; export the file with its content");
  if (!sent || !isModelCall(line, sent)) return undefined;
  if (!api) throw new UnreadableRow("the call is in no dialect that failloud reads");

  const received = bounded(call.received());
  // Browsers leave out bodies that they did not keep, which must not read as empty replies.
  if (!received && Number(status) >= 200 && Number(status) < 300) {
    throw new UnreadableRow("the entry has no response body; export the file with its content");
  }
  return { api, url, request: sent, status, response: received, time };
}

/** A body that was encoded or compressed showed none of its values in its row. */
function bounded(body: string | undefined): string | undefined {
  if (body && hasTooManyValues(body)) throw new UnreadableRow(TOO_MANY);
  return body;
}

function bodyOf(content: unknown): string | undefined {
  const { text, encoding, mimeType } = asObject(content);
  if (typeof text !== "string" || encoding !== "base64") return asString(text);
  return bodyText(Buffer.from(text, "base64"), mimeType);
}

/** Bedrock's binary stream becomes its events, one to a line. */
export function bodyText(bytes: Buffer, contentType: unknown): string {
  if (contentType !== FRAMINGS.events.contentType) return bytes.toString();
  return new Framer("events")
    .push(bytes)
    .map(({ data = "" }) => data)
    .join("\n");
}

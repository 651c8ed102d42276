import { brotliDecompressSync, unzipSync } from "node:zlib";
import { asObject, asString, isObject, type JsonObject, MAX_BODY_BYTES } from "../../../core/index.ts";
import { textOf, UnreadableRow } from "../../../wire/index.ts";
import { type Form, timeOf } from "./form.ts";
import { bodyText, httpRow } from "./har.ts";

export const cassette: Form = {
  name: "VCR",
  reads: "Cassettes of vcrpy or Ruby's VCR, with whole, streamed or compressed bodies",
  fits: ({ request, response }) => typeof asObject(request).uri === "string" && isObject(response),
  read({ request: sent, response: received, recorded_at }) {
    const [request, response] = [asObject(sent), asObject(received)];
    const row = httpRow({
      method: request.method,
      url: request.uri,
      sent: () => bodyOf(request),
      status: asObject(response.status).code ?? response.status_code,
      received: () => bodyOf(response),
      time: timeOf(recorded_at ?? headerOf(response, "date")),
    });
    return row ? [{ is: "call", row }] : [];
  },
};

function headerOf({ headers }: JsonObject, name: string): unknown {
  return [Object.entries(asObject(headers)).find(([key]) => key.toLowerCase() === name)?.[1]].flat()[0];
}

function bodyOf(message: JsonObject): string {
  const { body = message.content, parsed_body } = message;
  const { string, base64_string } = asObject(body);
  const content = parsed_body ?? string ?? (base64_string ? Buffer.from(`${base64_string}`, "base64") : body);
  if (!(content instanceof Uint8Array)) return textOf(content);
  const bytes = Buffer.from(content);
  const coding = asString(headerOf(message, "content-encoding"));
  if (!coding) return bodyText(bytes, headerOf(message, "content-type"));
  // Some clients record the decoded body, and keep the header.
  if (/^\s*(?:[[{]\s*["{]|data:|event:)/.test(`${bytes.subarray(0, 100)}`)) return `${bytes}`;
  try {
    return `${(coding === "br" ? brotliDecompressSync : unzipSync)(bytes, { maxOutputLength: MAX_BODY_BYTES })}`;
  } catch {
    throw new UnreadableRow("the body cannot be decompressed; record with `decode_compressed_response`");
  }
}

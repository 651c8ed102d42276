// AWS's binary event stream. A message is two lengths and their checksum, headers, a payload and a checksum of it all.

import { crc32 } from "node:zlib";
import { asObject, asString, type JsonObject, parseJson } from "../core/index.ts";

const PRELUDE = 12;
const CHECKSUM = 4;
const STRING = 7;
/** The size of a header's value, by its type. The two that are left out state their own. */
const SIZES = [0, 0, 1, 2, 4, 8, undefined, undefined, 8, 16];

/** AWS's SDKs pass over an event that they do not know. */
export const PING = eventMessage("ping", "{}");

/** Given the next chunk, returns the offsets in it at which messages end. After a bad prelude, none ever does. */
export function messageEnds(): (chunk: Buffer) => number[] {
  let prelude = Buffer.alloc(0);
  let left = 0;
  return (chunk) => {
    const ends: number[] = [];
    for (let at = 0; at < chunk.length; ) {
      if (left > 0) {
        const taken = Math.min(left, chunk.length - at);
        at += taken;
        left -= taken;
        if (left === 0) ends.push(at);
        continue;
      }
      const part = chunk.subarray(at, at + PRELUDE - prelude.length);
      at += part.length;
      prelude = Buffer.concat([prelude, part]);
      if (prelude.length < PRELUDE) break;
      left = (lengthIn(prelude) ?? Infinity) - PRELUDE;
      prelude = Buffer.alloc(0);
    }
    return ends;
  };
}

function lengthIn(bytes: Buffer): number | undefined {
  if (bytes.length < PRELUDE || crc32(bytes.subarray(0, 8)) !== bytes.readUInt32BE(8)) return undefined;
  const length = bytes.readUInt32BE(0);
  return length >= PRELUDE + bytes.readUInt32BE(4) + CHECKSUM ? length : undefined;
}

/** The data is the event as the SDKs show it, `{"messageStop": …}`, or the model's own JSON in a `chunk`. */
export function readMessage(bytes: Buffer): { bytes: Buffer; data?: string; bare?: boolean } {
  if (lengthIn(bytes) !== bytes.length) return { bytes, data: bytes.toString().trim(), bare: true };
  const end = bytes.length - CHECKSUM;
  if (crc32(bytes.subarray(0, end)) !== bytes.readUInt32BE(end)) return { bytes, data: "a wrong checksum" };
  const headers = headersOf(bytes);
  const payload = bytes.toString("utf8", PRELUDE + bytes.readUInt32BE(4), end);
  const event = headers.get(":event-type");
  if (event === "ping") return { bytes };
  if (event && event !== "chunk") return { bytes, data: `{${JSON.stringify(event)}:${payload || "{}"}}` };
  const body = asObject(parseJson(payload));
  if (event) return { bytes, data: Buffer.from(asString(body.bytes) ?? "", "base64").toString() };
  const type = headers.get(":exception-type") ?? headers.get(":error-code") ?? "error";
  const message = body.message ?? body.Message ?? headers.get(":error-message");
  return { bytes, data: JSON.stringify({ error: { type, message: asString(message) } }) };
}

/** A message of the same kind as `original`, with other data. */
export function rewriteMessage(original: Buffer, data: string): Buffer {
  const event = headersOf(original).get(":event-type") ?? "";
  return event === "chunk" ? chunkMessage(data) : eventMessage(event, data.slice(JSON.stringify(event).length + 2, -1));
}

function headersOf(message: Buffer): Map<string, string> {
  const headers = new Map<string, string>();
  // The checksum that follows keeps a read near the end within the message.
  const end = PRELUDE + message.readUInt32BE(4);
  for (let at = PRELUDE; at < end; ) {
    const typeAt = at + 1 + message.readUInt8(at);
    if (typeAt >= end) break;
    const type = message.readUInt8(typeAt);
    const next = typeAt + 1 + (SIZES[type] ?? 2 + message.readUInt16BE(typeAt + 1));
    if (type === STRING)
      headers.set(message.toString("utf8", at + 1, typeAt), message.toString("utf8", typeAt + 3, next));
    at = next;
  }
  return headers;
}

export function eventMessage(type: string, json: string): Buffer {
  return writeMessage("event", type, json);
}

export function chunkMessage(json: string): Buffer {
  return eventMessage("chunk", JSON.stringify({ bytes: Buffer.from(json).toString("base64") }));
}

export function exceptionMessage(type: string, body: JsonObject): Buffer {
  return writeMessage("exception", type, JSON.stringify(body));
}

function writeMessage(kind: "event" | "exception", type: string, json: string): Buffer {
  const fields = { [`:${kind}-type`]: type, ":content-type": "application/json", ":message-type": kind };
  const headers = Buffer.concat(
    Object.entries(fields).flatMap(([name, text]) => {
      const value = Buffer.from(text);
      return [Buffer.of(name.length), Buffer.from(name), Buffer.of(STRING, value.length >> 8, value.length), value];
    }),
  );
  const message = Buffer.concat([Buffer.alloc(PRELUDE), headers, Buffer.from(json), Buffer.alloc(CHECKSUM)]);
  message.writeUInt32BE(message.length, 0);
  message.writeUInt32BE(headers.length, 4);
  for (const at of [8, message.length - CHECKSUM]) message.writeUInt32BE(crc32(message.subarray(0, at)), at);
  return message;
}

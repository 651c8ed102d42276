import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** The text of a file in UTF-8, or in the encoding that its byte-order mark names, without that mark. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

import { isUtf8 } from "node:buffer";

const TEXTUAL = /^\s*(?:text\/|application\/(?:[\w.+-]*(?:json|xml|yaml|javascript)\s*(?:;|$)|x-www-form))/i;
const CHARSET = /;\s*charset\s*=\s*"?([\w:.-]+)/i;
const XML_ENCODING = /^<\?xml[^>]*\bencoding\s*=\s*["']([\w:.-]+)/;

/** Decodes a body as a browser would, or gives `undefined` when it is no text. */
export async function textOf(body: Buffer, contentType = ""): Promise<string | undefined> {
  const isValidUtf8 = isUtf8(body);
  const isPlainlyText = isValidUtf8 && !body.includes(0) && !/^\s*(?:image\/|application\/pdf)/i.test(contentType);
  if (!TEXTUAL.test(contentType) && !isPlainlyText && (contentType || body.includes(0))) return undefined;

  // Node 20's own TextDecoder gets windows-1252 wrong.
  const { legacyHookDecode } = await import("@exodus/bytes/encoding.js");
  // Not in parallel: this one `require`s parts of the first, which Node 20 cannot do while they are being imported.
  const { default: sniff } = await import("html-encoding-sniffer");
  const declared = CHARSET.exec(contentType) ?? XML_ENCODING.exec(body.toString("latin1", 0, 200));
  const hints = {
    xml: /json|xml/i.test(contentType),
    transportLayerEncodingLabel: declared?.[1],
    defaultEncoding: isValidUtf8 ? "UTF-8" : "windows-1252",
  };
  return legacyHookDecode(body, sniff(body, hints));
}

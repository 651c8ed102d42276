import { gunzipSync } from "node:zlib";
import { type Call, TOKEN } from "./calls.ts";
import type { Response } from "./client.ts";

export const GOOD_ENDINGS = [
  "intact reply",
  "error status",
  "error event",
  "dropped connection",
  "client left",
  // On a busy machine a working upstream can miss the short time limits.
  "working upstream timed out",
] as const;

export type Ending =
  | (typeof GOOD_ENDINGS)[number]
  | "another's reply"
  | "altered reply"
  | "altered request"
  | "needless error"
  | "no answer";

/** White space goes out while a stream is held. It may stand only between frames. */
function withoutKeepAlives(bytes: Buffer, { contentType }: Call): Buffer {
  if (contentType === "application/json") return bytes;
  const between = contentType === "text/event-stream" ? /(^|\n\n)(?:\n\n)+/g : /(^|\n) +/g;
  return Buffer.from(bytes.toString("latin1").replace(between, "$1"), "latin1");
}

export function endingOf(call: Call, { status, headers, body }: Response): Ending {
  const bytes = withoutKeepAlives(headers["content-encoding"] ? unpacked(body) : body, call);
  if (status === 200 && bytes.equals(call.reply)) return "intact reply";
  const text = bytes.toString("latin1");
  if (text.match(TOKEN)?.some((token) => token !== call.token)) return "another's reply";
  const isOurs = text.includes("failloud: ");
  // The upstream's error is its token alone. Once a held stream has sent its headers, that comes as an event.
  const cause = text.indexOf(isOurs ? "failloud: " : `"${call.token}"`);
  const error = text.lastIndexOf("\n", cause) + 1;
  if (status === 200) {
    const before = text.slice(0, error).replace(/event: [\w.]+\n$/, "");
    if (cause === -1 || !text.includes('"error"') || !call.reply.toString("latin1").startsWith(before))
      return "altered reply";
  } else if (!isOurs && !(status === 503 && text.includes(call.token))) return "altered reply";
  if (!call.isOwed) return status === 200 ? "error event" : "error status";
  return text.includes("failloud: upstream-timeout") ? "working upstream timed out" : "needless error";
}

function unpacked(body: Buffer): Buffer {
  try {
    return gunzipSync(body);
  } catch {
    return body;
  }
}

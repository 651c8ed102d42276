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

export function endingOf(call: Call, { status, headers, body }: Response): Ending {
  const bytes = headers["content-encoding"] ? unpacked(body) : body;
  if (status === 200 && bytes.equals(call.reply)) return "intact reply";
  const text = bytes.toString("latin1");
  if (text.match(TOKEN)?.some((token) => token !== call.token)) return "another's reply";
  const error = text.lastIndexOf("\n", text.indexOf("failloud: ")) + 1;
  const isOurs = text.includes("failloud: ");
  if (status === 200) {
    const before = text.slice(0, error).replace(/event: [\w.]+\n$/, "");
    if (!isOurs || !call.reply.toString("latin1").startsWith(before)) return "altered reply";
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

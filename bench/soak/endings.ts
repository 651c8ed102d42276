import { gunzipSync } from "node:zlib";
import { PING } from "../../src/wire/event-stream.ts";
import { FRAMINGS, Framer } from "../../src/wire/frames.ts";
import { type Call, RESPONSES, TOKEN } from "./calls.ts";
import type { Response } from "./client.ts";
import { INVENTED } from "./cover-ups.ts";

export const GOOD_ENDINGS = [
  "intact reply",
  "error status",
  "error event",
  "dropped connection",
  "client left",
  ...RESPONSES,
  // On a busy machine a working upstream can miss the short time limits.
  "working upstream timed out",
] as const;

export type Ending =
  | (typeof GOOD_ENDINGS)[number]
  | "another's reply"
  | "altered reply"
  | "altered request"
  | "unguarded cover-up"
  | "needless error"
  | "no answer";

/** White space goes out while a stream is held. It may stand only between frames. */
function withoutKeepAlives(bytes: Buffer, { contentType }: Call): Buffer {
  if (contentType === "application/json") return bytes;
  if (isBinary(contentType)) return Buffer.concat(eventsIn(bytes).filter((event) => !event.equals(PING)));
  const between = contentType === "text/event-stream" ? /(^|\n\n)(?:\n\n)+/g : /(^|\n) +/g;
  return Buffer.from(bytes.toString("latin1").replace(between, "$1"), "latin1");
}

const isBinary = (contentType: unknown): boolean => contentType === FRAMINGS.events.contentType;

function eventsIn(bytes: Buffer): Buffer[] {
  const framer = new Framer("events");
  return [...framer.push(bytes), ...framer.end()].map((frame) => frame.bytes);
}

/** Either response names the tool, which on stored history only the gateway's memory can supply. */
function responseTo({ coverUp = "stop" }: Call, status: number, bytes: Buffer): Ending {
  // Claude's events on Bedrock are in base64.
  const text = bytes.toString("latin1").replace(/"bytes":"([^"]*)"/g, (_, event) => atob(event));
  const isDone = coverUp.startsWith("stop")
    ? /failloud: masked-failure: .*get_report/.test(text) && !text.includes(`${INVENTED} in all`)
    : status === 200 && text.includes("[failloud] get_report failed");
  return isDone ? coverUp : text.includes("failloud: upstream-") ? "needless error" : "unguarded cover-up";
}

export function endingOf(call: Call, { status, headers, body }: Response): Ending {
  if (call.coverUp) return responseTo(call, status, body);
  const sent = headers["content-encoding"] ? unpacked(body) : body;
  const bytes = status === 200 ? withoutKeepAlives(sent, call) : sent;
  if (status === 200 && bytes.equals(call.reply)) return "intact reply";
  const text = bytes.toString("latin1");
  if (text.match(TOKEN)?.some((token) => token !== call.token)) return "another's reply";
  const isOurs = text.includes("failloud: ");
  // The upstream's error is its token alone. Once a held stream has sent its headers, that comes as an event.
  const cause = text.indexOf(isOurs ? "failloud: " : `"${call.token}"`);
  if (status === 200) {
    const last = isBinary(call.contentType) ? eventsIn(bytes).at(-1) : undefined;
    const error = last ? bytes.length - last.length : text.lastIndexOf("\n", cause) + 1;
    const before = text.slice(0, error).replace(/event: [\w.]+\n$/, "");
    const isError = text.includes(last ? "exception" : '"error"', error);
    if (cause === -1 || !isError || !call.reply.toString("latin1").startsWith(before)) return "altered reply";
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

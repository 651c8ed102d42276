import { MAX_BODY_BYTES } from "../../core/index.ts";
import { Framer } from "../../wire/index.ts";

type Change = (json: Buffer) => Buffer;
type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

export function tooLarge(sender: "client" | "server"): string {
  return `A message of the MCP ${sender} is larger than the limit of ${MAX_BODY_BYTES / 2 ** 20} MB. Have it send less at a time.`;
}

/** Passes a stream on message by message, each through `change`. Throws a `UsageError` at one that is too large. */
export async function* changeMessages(chunks: Chunks, framing: "lines" | "sse", change: Change): AsyncIterable<Buffer> {
  const framer = new Framer(framing);
  const changeFrame = framing === "sse" ? (event: Buffer): Buffer => changeEvent(event, change) : change;
  for await (const chunk of chunks) for (const { bytes } of framer.push(chunk)) yield changeFrame(bytes);
  for (const { bytes } of framer.end()) yield changeFrame(bytes);
}

const DATA = /(?<=^(?:\xEF\xBB\xBF)?data:).*/gm;

/** An event's JSON may span several `data:` lines. A splice adds no line, so each goes back where it was. */
function changeEvent(event: Buffer, change: Change): Buffer {
  // Latin-1 keeps every byte as it is.
  const text = event.toString("latin1");
  const json = Buffer.from(text.match(DATA)?.join("\n") ?? "", "latin1");
  const changed = change(json);
  if (changed === json) return event;
  const lines = changed.toString("latin1").split("\n");
  return Buffer.from(
    text.replace(DATA, () => lines.shift() ?? ""),
    "latin1",
  );
}

import { isObject, MAX_BODY_BYTES, messageOf } from "../../core/index.ts";
import { isMessage } from "../../wire/index.ts";
import { type Bytes, plainBytes } from "./input.ts";
import { Splitter, type SplitterEvent, TOO_LARGE } from "./splitter.ts";

export type Row = Exclude<SplitterEvent, { kind: "edge" }> | Messages;

/** Messages that stand by themselves, one after another: one transcript. */
interface Messages {
  kind: "messages";
  line: number;
  messages: unknown[];
  size: number;
  /** Something unreadable stood among them, which may have been a call or its result. */
  hasGap: boolean;
}

export async function* readRows(bytes: Bytes): AsyncGenerator<Row> {
  let transcript: Messages | undefined;
  let hasGap = false;
  function* endTranscript(): Generator<Row> {
    if (transcript)
      yield transcript.size > MAX_BODY_BYTES ? { kind: "bad", line: transcript.line, problem: TOO_LARGE } : transcript;
    transcript = undefined;
    hasGap = false;
  }

  for await (const event of split(bytes)) {
    if (event.kind === "row" && isMessage(event.value)) {
      transcript ??= { kind: "messages", line: event.line, messages: [], size: 0, hasGap };
      transcript.hasGap = hasGap;
      transcript.size += event.size;
      if (transcript.size <= MAX_BODY_BYTES) transcript.messages.push(event.value);
      continue;
    }
    if (event.kind === "bad" || (event.kind === "row" && !standsAlone(event.value))) hasGap = true;
    else yield* endTranscript();
    if (event.kind !== "edge") yield event;
  }
  yield* endTranscript();
}

function standsAlone(value: unknown): boolean {
  return Array.isArray(value) || (isObject(value) && ("request" in value || "messages" in value));
}

async function* split(bytes: Bytes): AsyncGenerator<SplitterEvent> {
  const splitter = new Splitter();
  try {
    for await (const chunk of plainBytes(bytes)) yield* splitter.push(chunk);
  } catch (error) {
    if (!isObject(error) || !`${error.code}`.startsWith("Z_")) throw error;
    const problem = `the gzip data is damaged from here on (${messageOf(error)}); copy or compress the file again`;
    yield { kind: "bad", line: splitter.line, problem };
    return;
  }
  yield* splitter.end();
}

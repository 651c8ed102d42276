import { isObject, MAX_BODY_BYTES, messageOf } from "../../core/index.ts";
import { isMessage } from "../../wire/index.ts";
import { type Bytes, plainBytes } from "./input.ts";
import { type Piece, Splitter, TOO_LARGE } from "./splitter.ts";

export type Row = Exclude<Piece, { kind: "edge" }> | Messages;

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
  let run: Messages | undefined;
  let hasGap = false;
  function* endRun(): Generator<Row> {
    if (run) yield run.size > MAX_BODY_BYTES ? { kind: "bad", line: run.line, problem: TOO_LARGE } : run;
    run = undefined;
    hasGap = false;
  }

  for await (const piece of readPieces(bytes)) {
    if (piece.kind === "row" && isMessage(piece.value)) {
      run ??= { kind: "messages", line: piece.line, messages: [], size: 0, hasGap };
      run.hasGap = hasGap;
      run.size += piece.size;
      if (run.size <= MAX_BODY_BYTES) run.messages.push(piece.value);
      continue;
    }
    if (piece.kind === "bad" || (piece.kind === "row" && !standsAlone(piece.value))) hasGap = true;
    else yield* endRun();
    if (piece.kind !== "edge") yield piece;
  }
  yield* endRun();
}

function standsAlone(value: unknown): boolean {
  return Array.isArray(value) || (isObject(value) && ("request" in value || "messages" in value));
}

async function* readPieces(bytes: Bytes): AsyncGenerator<Piece> {
  const splitter = new Splitter();
  try {
    for await (const chunk of plainBytes(bytes)) yield* splitter.push(chunk);
  } catch (error) {
    if (!isObject(error) || !`${error.code}`.startsWith("Z_")) throw error;
    const problem = `the gzip data is damaged from here on (${messageOf(error)}); copy or compress the file again`;
    yield* splitter.flush();
    yield { kind: "bad", line: splitter.line, problem };
    return;
  }
  yield* splitter.end();
}

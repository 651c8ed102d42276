import { LRUCache } from "lru-cache";
import { messageOf, UsageError } from "../../core/index.ts";
import { ResultCache, type RuleSettings } from "../../judge/index.ts";
import type { Bytes, Input } from "./files/input.ts";
import { Halves, type Paired } from "./halves.ts";
import { type Judged, unreadable } from "./item.ts";
import { readLog } from "./read-log.ts";
import { Rows } from "./rows.ts";

/** A file has been read. It has no forms if it is no log. */
export interface FileRead {
  file: string;
  forms: string[];
  isSkipped: boolean;
}

/** `onRead` is told the size of each piece that is read, before decompression. */
export async function* scan(
  inputs: Input[],
  given: RuleSettings,
  onRead: (size: number) => void,
): AsyncGenerator<Judged | FileRead> {
  const rows = new Rows({ ...given, resultCache: new ResultCache() });
  const halves = new Halves();
  const memory = new LRUCache<string, string>({ max: 10_000 });
  const judgePair = (pair: Paired): Judged[] =>
    "row" in pair
      ? rows.add({ is: "call", row: pair.row }, pair.place)
      : [unreadable(pair.place, pair.problem, pair.id)];

  for (const input of inputs) {
    const file = input.name;
    const forms = new Set<string>();
    const onLine = { line: 0, count: 0 };
    try {
      for await (const found of readLog(read(input, onRead), input.isNamed, memory)) {
        const { line, form } = found;
        onLine.count = onLine.line === line ? onLine.count + 1 : 1;
        onLine.line = line;
        const place = { file, line, name: `${file}:${line}${onLine.count > 1 ? `#${onLine.count}` : ""}` };
        if (form) forms.add(form.name);
        if (found.is === "unreadable") yield unreadable(place, found.problem);
        else if (found.is === "call" || found.is === "transcript") yield* rows.add(found, place);
        else if ("id" in found) yield* halves.add(found, place).flatMap(judgePair);
      }
    } catch (error) {
      if (!(error instanceof UsageError) || input.isNamed) throw error;
      onLine.count++;
      yield unreadable({ file, line: 1, name: file }, error.message.replace(/\.$/, ""));
    }
    yield { file, forms: [...forms], isSkipped: onLine.count === 0 };
  }
  for (const pair of halves.giveUp()) yield* judgePair(pair);
  yield* rows.end();
}

async function* read(input: Input, onRead: (size: number) => void): Bytes {
  try {
    for await (const chunk of input.open()) {
      onRead(chunk.length);
      yield chunk;
    }
  } catch (error) {
    throw new UsageError(`Cannot read ${input.name}: ${messageOf(error)}. Check the file and its permissions.`);
  }
}

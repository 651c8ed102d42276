import { type Item, messageOf, UsageError } from "../../core/index.ts";
import { ResultCache, type RuleSettings } from "../../judge/index.ts";
import type { Bytes, Input } from "./input.ts";
import { itemFor } from "./item.ts";
import { readRows } from "./rows.ts";

export interface Scanned {
  item: Item;
  input: Input;
  /** Read of this input so far, before decompression. */
  bytes: number;
}

export async function* scan(inputs: Input[], given: RuleSettings): AsyncGenerator<Scanned> {
  const settings = { ...given, resultCache: new ResultCache() };
  for (const input of inputs) {
    let bytes = 0;
    const rowsOnLine = { line: 0, count: 0 };
    const counted = read(input, (size) => {
      bytes += size;
    });
    for await (const row of readRows(counted)) {
      rowsOnLine.count = rowsOnLine.line === row.line ? rowsOnLine.count + 1 : 1;
      rowsOnLine.line = row.line;
      const place = `${input.name}:${row.line}${rowsOnLine.count > 1 ? `#${rowsOnLine.count}` : ""}`;
      const item = itemFor(row, place, settings);
      if (item) yield { item, input, bytes };
    }
  }
}

async function* read(input: Input, count: (size: number) => void): Bytes {
  try {
    for await (const chunk of input.open()) {
      count(chunk.length);
      yield chunk;
    }
  } catch (error) {
    throw new UsageError(`Cannot read ${input.name}: ${messageOf(error)}. Check the file and its permissions.`);
  }
}

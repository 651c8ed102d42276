import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { UsageError } from "../../src/core/errors.ts";
import { parseJson } from "../../src/core/json.ts";

/** One line of the accuracy report: `count` of `total`. */
export interface Measure {
  /** The data set, which is one table of the report. */
  data: string;
  source: string;
  what: string;
  count: number;
  total: number;
  /** A share between 0 and 1. */
  target?: { atLeast: number } | { atMost: number };
  /** The ids of the rows on which rule and label disagree. */
  rows?: string[];
}

/** Counts the rows that pass `test`. Those that disagree are the others, or if it is not `wanted`, the same ones. */
export function counted<Row extends { id: string }>(
  rows: Row[],
  test: (row: Row) => boolean,
  wanted: boolean,
): Pick<Measure, "count" | "total" | "rows"> {
  const disagreeing = rows.filter((row) => test(row) !== wanted);
  return { count: rows.filter(test).length, total: rows.length, rows: disagreeing.map(({ id }) => id) };
}

/** Reads `dir/name.jsonl.gz`. */
export async function readRows<T>(dir: string, name: string): Promise<T[]> {
  const file = join(dir, `${name}.jsonl.gz`);
  if (!existsSync(file)) throw new UsageError(`${file} does not exist. Name the folder that holds the data sets.`);
  return unzip(await readFile(file), file)
    .split("\n")
    .flatMap((line, index) => {
      if (line.trim() === "") return [];
      const row = parseJson(line);
      if (row === undefined) throw new UsageError(`Line ${index + 1} of ${file} is not JSON. Write one row per line.`);
      return [row as T];
    });
}

function unzip(bytes: Buffer, file: string): string {
  try {
    return gunzipSync(bytes).toString();
  } catch (cause) {
    throw new UsageError(`${file} is not a whole gzip file. Compress the rows again.`, { cause });
  }
}

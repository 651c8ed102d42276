import { pipeline, Readable } from "node:stream";
import { parse } from "csv-parse";
import { hasTooManyValues, MAX_BODY_BYTES } from "../../../core/index.ts";
import type { Bytes } from "./input.ts";
import { decoded } from "./loose-json.ts";
import { type SplitterEvent, TOO_MANY } from "./splitter.ts";

/** Every export has one of these columns, with the delimiter on one side of it. */
const COLUMN = `"? *(?:inputs?|messages|request|conversations|call_type) *"?`;
const HEADER = new RegExp(`^${COLUMN}([,;\t|]|\r?$)|([,;\t|])${COLUMN}(?:\\2|\r?$)`, "i");
/** Source code lists such names too: in an assignment, a call or an import, or one to a line. */
const CODE = /[={}]|^[^"]*\w\([^)]*,|^from \S+ import |^\s+\w+,$/;
/** A header of any names, above a cell that holds JSON or a Python literal. */
const ANY_HEADER = /^[^\n{[]*?([,;\t|])[^\n{[]*\n(?:[^\n{[]*\1)?"\[?\s*\{\s*(?:""|')/;
/** A spreadsheet may have a title above its header. */
const MOST_TITLE_LINES = 10;
/** Empty cells do not count towards the size of a row. */
const MOST_COLUMNS = 10_000;
const BROKEN = "the row is not valid CSV, so rows from here on may be missing; export the file again";

/** The header's line and the delimiter, if the text starts like a log in CSV. */
export function findHeader(start: string): { line: number; delimiter: string } | undefined {
  for (const [index, text] of start.split(/\r\n?|\n/, MOST_TITLE_LINES).entries()) {
    if (/^\s*[[{]/.test(text)) break;
    const [found, after, before] = HEADER.exec(text) ?? [];
    if (found && !CODE.test(text.slice(0, 1000))) return { line: index + 1, delimiter: before || after || "," };
  }
  const [, delimiter] = ANY_HEADER.exec(start.slice(0, 4096)) ?? [];
  return delimiter ? { line: 1, delimiter } : undefined;
}

/** Each row as an object, with the JSON in its cells parsed and its empty cells left out. */
export async function* readCsv(
  bytes: Bytes,
  header: { line: number; delimiter: string },
): AsyncGenerator<SplitterEvent> {
  const parser = parse({
    delimiter: header.delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    relax_column_count: true,
    relax_quotes: true,
    ltrim: true,
    max_record_size: MAX_BODY_BYTES,
    ignore_last_delimiters: MOST_COLUMNS,
    skip_records_with_error: true,
    // An error would discard the rows that wait to be read.
    on_skip: () => void parser.push([BROKEN]),
  });
  let names: string[] | undefined;
  let next = 1;
  for await (const cells of pipeline(Readable.from(bytes), parser, () => {}) as AsyncIterable<string[]>) {
    const line = next;
    const text = cells.join("");
    next += text.split(/\r\n?|\n/).length;
    if (text === BROKEN) return yield { kind: "bad", line, problem: BROKEN };
    if (line < header.line || text.trim() === "") continue;
    if (!names) {
      names = cells.map((name) => name.trim().toLowerCase().replaceAll(" ", "_"));
      continue;
    }
    if (hasTooManyValues(text)) {
      yield { kind: "bad", line, problem: TOO_MANY };
      continue;
    }
    const fields = names.flatMap((name, at) => (cells[at] ? [[name, decoded(cells[at])]] : []));
    yield { kind: "row", line, value: Object.fromEntries(fields), size: text.length };
  }
}

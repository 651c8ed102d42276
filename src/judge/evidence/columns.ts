import { matchesOf } from "../../core/index.ts";

/** A model can add up or count only so much, so only the start of a source is read for it. */
export const REACH = 100_000;
/** So few numbers may be one list, however they are laid out. */
const SHORT_LIST = 12;
/** A line's end, or a number with the name of the field that it fills. The name is looked for only behind a digit. */
const CELL =
  /\n|\\n|(?=\d)(?<![\w.]|\d[-:])(?<=(?<!\\)([a-z_]{1,40})\\{0,3}["']?: ?\\{0,3}["']?[$€£]?-?|)(\d{1,3}(?:,\d{3}){1,4}(?!\d)|\d{1,12})(\.\d{1,9})?(?![\w:]|-\d)/gi;
const LINE_ITEM = /(?:^|\\n)[ \t]{0,8}(?:[-*•|[]|\d{1,4}[.)])/gm;

/** The numbers of a source, grouped by the field that they fill or else by their place in the line. */
export function columnsOf(text: string): number[][] {
  const columns = new Map<string | number, number[]>();
  let place = 0;
  for (const [, field, whole, fraction = ""] of matchesOf(text.slice(0, REACH), CELL)) {
    if (whole === undefined) {
      place = 0;
      continue;
    }
    const name = field ?? place++;
    const column = columns.get(name) ?? [];
    column.push(Number((whole.includes(",") ? whole.replaceAll(",", "") : whole) + fraction));
    columns.set(name, column);
  }
  const grouped = [...columns.values()];
  const count = grouped.reduce((sum, column) => sum + column.length, 0);
  return grouped.length > 1 && count <= SHORT_LIST ? [...grouped, grouped.flat()] : grouped;
}

/** How many things each list of a source has: its arrays, objects, repeated fields, bullets and lines. */
export function listLengths(source: string): number[] {
  const text = source.slice(0, REACH);
  const lines = text.split(/\n|\\n/).filter((line) => line.trim() !== "").length;
  // A table's lines include its heading, and in Markdown the rule below it.
  const lengths = [lines, lines - 1, lines - 2, text.match(LINE_ITEM)?.length ?? 0];
  const open: number[] = [];
  const fields = new Map<string, number>();
  for (const [token] of matchesOf(text, /["'<]\w{1,40}(?:\\{0,3}["']:|>)|[[\]{},]/g)) {
    if (token === "[" || token === "{") open.push(1);
    else if (token === "]" || token === "}") lengths.push(open.pop() ?? 0);
    else if (token !== ",") fields.set(token, (fields.get(token) ?? 0) + 1);
    else if (open.length > 0) open.push((open.pop() ?? 0) + 1);
  }
  return [...new Set([...lengths, ...fields.values()])];
}

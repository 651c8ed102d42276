import {
  CLOSE_ARRAY,
  COLON,
  COMMA,
  closes,
  hasTooManyValues,
  JsonScanner,
  MAX_BODY_BYTES,
  MAX_NESTING,
  MAX_VALUES,
  OPEN_ARRAY,
  opens,
} from "../../../core/index.ts";
import { parseLooseJson } from "./loose-json.ts";
import { Window } from "./window.ts";

export type SplitterEvent =
  | { kind: "row" | "har-entry"; line: number; value: unknown; size: number }
  | { kind: "bad"; line: number; problem: string }
  /** The start or end of the array that holds the rows. */
  | { kind: "edge" };

interface Position {
  offset: number;
  line: number;
  column: number;
}

interface OpenRow {
  start: Position;
  /** The scanner's depth around its brackets. A row without brackets has none. */
  outerDepth?: number;
  /** The first line that may be the start of the next row, should this one prove to be cut off. */
  restart?: Position;
  /** It is read only to find its end. */
  isSkipped?: boolean;
}

export const TOO_LARGE = `the row is larger than ${MAX_BODY_BYTES / 2 ** 20} MB; split it, or leave out embedded files`;
export const TOO_MANY = `the row has more than ${MAX_VALUES / 1e6} million JSON values; split it, or leave out embedded data`;
const TOO_DEEP = `the row nests more than ${MAX_NESTING} levels deep; flatten it`;
const CUT_OFF = "the row is cut off, or has a line break inside a string; complete it or remove it";
export const NOT_JSON = "the row is not valid JSON; write one JSON object for each row";
const UNCLOSED = "the array that starts here is never closed, so rows may be missing; export the file again";

const COMMENT_OR_FENCE = /^(?:#|\/\/|```\w*\s*$)/;
const NEWLINE = 0x0a;
/** Files that were joined keep their byte-order marks between rows. */
const BOM = [0xef, 0xbb, 0xbf];

/**
 * Cuts UTF-8 into rows: the values at the top level, the elements of an array there, or the entries of a HAR file.
 * It holds one row at a time. After a broken row, it goes on at the next line that opens a value and is indented no
 * further.
 */
export class Splitter {
  readonly #window = new Window();
  readonly #scanner = new JsonScanner();
  readonly #events: SplitterEvent[] = [];
  #offset = 0;
  #line = 1;
  #lineStart = 0;
  /** The latest byte that the scanner reported, and its line. */
  #previous = 0;
  #previousLine = 0;
  #row?: OpenRow;
  #list?: { start: Position; isHar: boolean };

  get line(): number {
    return this.#line;
  }

  /** Or in the array that holds the rows. */
  get isInRow(): boolean {
    return Boolean(this.#row ?? this.#list);
  }

  push(chunk: Buffer): SplitterEvent[] {
    const row = this.#row;
    this.#window.append(chunk, row && !row.isSkipped ? row.start.offset : this.#offset);
    this.#readLines();
    return this.#events.splice(0);
  }

  end(): SplitterEvent[] {
    for (let row = this.#row; row && !row.isSkipped; row = this.#row) {
      if (row.outerDepth === undefined) this.#close(row, this.#offset);
      else if (this.#reject(row, CUT_OFF)) this.#readLines();
    }
    if (this.#list && !this.#row) this.#events.push({ kind: "bad", line: this.#list.start.line, problem: UNCLOSED });
    return this.#events.splice(0);
  }

  /** Line by line, since a string that is left open must not swallow the next. */
  #readLines(): void {
    while (this.#offset < this.#window.end) {
      const start = this.#offset;
      const rest = this.#window.slice(start);
      const newline = rest.indexOf(NEWLINE);
      const line = newline === -1 ? rest : rest.subarray(0, newline);
      const hasRewound = this.#scanner.scan(line, (byte, index) => {
        this.#offset = start + index + 1;
        this.#read(byte);
        return this.#offset <= start + index;
      });
      if (hasRewound) continue;
      this.#offset = start + line.length;
      const row = this.#row;
      if (row && this.#offset - row.start.offset > MAX_BODY_BYTES && this.#reject(row, TOO_LARGE)) continue;
      if (newline !== -1) this.#endLine(row);
    }
  }

  #read(byte: number): void {
    const row = this.#row;
    if (!row) this.#betweenRows(byte);
    else if (this.#previousLine === this.#line || !this.#rewindIfCutOff(row, byte)) this.#withinRow(row, byte);
    this.#previous = byte;
    this.#previousLine = this.#line;
  }

  #endLine(row: OpenRow | undefined): void {
    this.#offset++;
    if (row && row.outerDepth === undefined) this.#close(row, this.#offset);
    else if (row && this.#scanner.inString && this.#reject(row, CUT_OFF)) return;
    this.#scanner.leaveString();
    this.#line++;
    this.#lineStart = this.#offset;
  }

  #betweenRows(byte: number): void {
    if (byte === COMMA || BOM.includes(byte)) return;
    const start = this.#position();
    const { depth } = this.#scanner;
    if (byte === CLOSE_ARRAY) {
      // The rest of a HAR file, to the end of the two objects around its entries, is of no interest.
      const rest = { start: { ...start, line: 0, column: 0 }, outerDepth: depth - 2, isSkipped: true };
      if (this.#list?.isHar) this.#row = rest;
      this.#setList(undefined);
    } else if (byte === OPEN_ARRAY && !this.#list) this.#setList({ start, isHar: false });
    else this.#row = { start, outerDepth: opens(byte) ? depth - 1 : undefined };
  }

  #withinRow(row: OpenRow, byte: number): void {
    if (row.outerDepth === undefined) {
      // A row without brackets ends with its line, or with its place in the array.
      if (!this.#list || (byte !== COMMA && byte !== CLOSE_ARRAY)) return;
      this.#close(row, this.#offset - 1);
      this.#betweenRows(byte);
      return;
    }
    const depth = this.#scanner.depth - row.outerDepth;
    if (depth === 0) this.#close(row, this.#offset);
    else if (depth > MAX_NESTING) this.#reject(row, TOO_DEEP);
    else if (depth === 3 && byte === OPEN_ARRAY && this.#opensHarEntries(row)) {
      this.#row = undefined;
      this.#setList({ start: this.#position(), isHar: true });
    }
  }

  /** `byte` is the first of its line. Returns whether it shows that the row was cut off. */
  #rewindIfCutOff(row: OpenRow, byte: number): boolean {
    const position = this.#position();
    // After a broken row of one line, even a line that is no JSON is a row of its own.
    const followsBrokenLine = row.isSkipped && this.#previousLine === row.start.line && !closes(byte);
    if (!(opens(byte) || followsBrokenLine) || position.column > row.start.column) return false;
    row.restart ??= position;
    if (!row.isSkipped && [COMMA, COLON, OPEN_ARRAY].includes(this.#previous)) return false;
    return this.#reject(row, CUT_OFF);
  }

  #opensHarEntries({ start, isSkipped }: OpenRow): boolean {
    if (isSkipped || this.#list) return false;
    const row = this.#window.slice(start.offset, this.#offset);
    return /"entries"\s*:\s*\[$/.test(`${row.subarray(-64)}`) && /"log"\s*:\s*\{/.test(`${row.subarray(0, 1024)}`);
  }

  #close(row: OpenRow, end: number): void {
    this.#row = undefined;
    if (row.isSkipped) return;
    const json = this.#window.slice(row.start.offset, end);
    const size = json.length;
    const excess = size > MAX_BODY_BYTES ? TOO_LARGE : hasTooManyValues(json) && TOO_MANY;
    const value = excess ? undefined : parseLooseJson(json);
    const kind = this.#list?.isHar ? "har-entry" : "row";
    if (value !== undefined) this.#events.push({ kind, line: row.start.line, value, size });
    else if (excess) this.#reject(row, excess);
    else if (!COMMENT_OR_FENCE.test(json.toString())) this.#reject(row, NOT_JSON);
  }

  /** Reports the row, once. If it had swallowed the start of another, it rewinds to that and returns true. */
  #reject(row: OpenRow, problem: string): boolean {
    const { start, restart, isSkipped } = row;
    if (!isSkipped) this.#events.push({ kind: "bad", line: start.line, problem: restart ? CUT_OFF : problem });
    row.isSkipped = true;
    if (!restart) return false;
    // With an array on each line, the broken row took the end of its array with it.
    if (this.#list?.start.line === start.line && this.#window.slice(restart.offset)[0] === OPEN_ARRAY) {
      this.#setList(undefined);
    }
    this.#row = undefined;
    this.#scanner.leaveString();
    this.#offset = restart.offset;
    this.#line = restart.line;
    this.#lineStart = restart.offset - restart.column;
    return true;
  }

  #setList(list: { start: Position; isHar: boolean } | undefined): void {
    this.#list = list;
    this.#events.push({ kind: "edge" });
  }

  /** Of the byte just read. */
  #position(): Position {
    return { offset: this.#offset - 1, line: this.#line, column: this.#offset - 1 - this.#lineStart };
  }
}

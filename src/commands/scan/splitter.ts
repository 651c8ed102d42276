import { MAX_BODY_BYTES, MAX_NESTING } from "../../core/index.ts";
import { rowOnLine } from "./json-line.ts";
import { parseLooseJson } from "./loose-json.ts";
import { Window } from "./window.ts";

export type Piece =
  | { kind: "row" | "har-entry"; line: number; value: unknown; size: number }
  | { kind: "bad"; line: number; problem: string }
  /** The start or end of the array that holds the rows. */
  | { kind: "edge" };

interface Place {
  offset: number;
  line: number;
  column: number;
}

interface OpenRow {
  start: Place;
  depth: number;
  /** The first line that may be the start of the next row, should this one prove to be cut off. */
  restart?: Place;
  /** Nothing more is wanted from it but its end. */
  isSkipped?: boolean;
}

export const TOO_LARGE = `the row is larger than ${MAX_BODY_BYTES / 2 ** 20} MB; split it, or leave out embedded files`;
const TOO_DEEP = `the row nests more than ${MAX_NESTING} levels deep; flatten it`;
const CUT_OFF = "the row is cut off, or has a line break inside a string; complete it or remove it";
const NOT_JSON = "the row is not valid JSON; write one JSON object for each row";
const UNCLOSED = "the array that starts here is never closed, so rows may be missing; export the file again";

/** The end of a line is waited for this far. A whole file may be on one line. */
const AWAITED_BYTES = 2 ** 20;
const COMMENT_OR_FENCE = /^(?:#|\/\/|```\w*\s*$)/;
const [NEWLINE, SPACE, QUOTE, COMMA, COLON, BACKSLASH] = [0x0a, 0x20, 0x22, 0x2c, 0x3a, 0x5c];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];
/** Files that were joined keep their byte-order marks between rows. */
const BOM = [0xef, 0xbb, 0xbf];

const opens = (byte: number): boolean => byte === OPEN_OBJECT || byte === OPEN_ARRAY;
const closes = (byte: number): boolean => byte === CLOSE_OBJECT || byte === CLOSE_ARRAY;
const mattersInString = (byte: number): boolean => byte === QUOTE || byte === BACKSLASH || byte === NEWLINE;

/**
 * Cuts UTF-8 into rows: the values at the top level, the elements of an array there, or the entries of a HAR file.
 * It holds one row at a time. After a broken row, it goes on at the next line that opens a value no further in.
 */
export class Splitter {
  readonly #window = new Window();
  #pieces: Piece[] = [];
  #offset = 0;
  #line = 1;
  #lineStart = 0;
  /** The latest byte that was not white space, and its line. */
  #previous = 0;
  #previousLine = 0;
  #inString = false;
  #escaped = false;
  #hasEnded = false;
  #row?: OpenRow;
  #list?: { start: Place; isHar: boolean };

  get line(): number {
    return this.#line;
  }

  push(chunk: Buffer): Piece[] {
    const row = this.#row;
    this.#window.append(chunk, row && !row.isSkipped ? row.start.offset : this.#offset);
    this.#scan();
    return this.#pieces.splice(0);
  }

  /** For input that breaks off: the rows that were held back until the end of their line. */
  flush(): Piece[] {
    this.#hasEnded = true;
    this.#scan();
    return this.#pieces.splice(0);
  }

  end(): Piece[] {
    this.#pieces = this.flush();
    for (let row = this.#row; row && !row.isSkipped; row = this.#row) {
      if (row.depth === 0) this.#close(row, this.#offset);
      else if (this.#refuse(row, CUT_OFF)) this.#scan();
    }
    if (this.#list && !this.#row) this.#pieces.push({ kind: "bad", line: this.#list.start.line, problem: UNCLOSED });
    return this.#pieces.splice(0);
  }

  #scan(): void {
    while (this.#offset < this.#window.end) {
      if (this.#atJsonLine()) {
        const end = this.#window.indexOf(NEWLINE, this.#offset);
        if (end !== undefined) this.#takeLine(end);
        else if (!this.#hasEnded && this.#window.end - this.#offset < AWAITED_BYTES) return;
      }
      const byte = this.#window.at(this.#offset++);
      const row = this.#row;
      if (byte === NEWLINE) this.#endLine(row);
      else if (this.#inString) {
        this.#inString = this.#escaped || byte !== QUOTE;
        this.#escaped = !this.#escaped && byte === BACKSLASH;
        if (this.#inString && !this.#escaped) this.#offset = this.#window.find(this.#offset, mattersInString);
      } else if (byte > SPACE) {
        if (!row) this.#between(byte);
        else if (this.#previousLine === this.#line || !this.#endsRow(row, byte)) this.#within(row, byte);
        this.#previous = byte;
        this.#previousLine = this.#line;
      }
      const open = this.#row;
      if (open && !open.isSkipped && this.#offset - open.start.offset > MAX_BODY_BYTES) this.#refuse(open, TOO_LARGE);
    }
  }

  #atJsonLine(): boolean {
    return (
      this.#offset === this.#lineStart && !this.#row && !this.#list && this.#window.at(this.#offset) === OPEN_OBJECT
    );
  }

  /** A short cut, which most rows of most logs take. */
  #takeLine(end: number): void {
    const size = end - this.#offset;
    const value = size <= MAX_BODY_BYTES ? rowOnLine(this.#window.text(this.#offset, end)) : undefined;
    if (value === undefined) return;
    this.#pieces.push({ kind: "row", line: this.#line, value, size });
    this.#offset = end;
  }

  #endLine(row: OpenRow | undefined): void {
    if (row?.depth === 0) this.#close(row, this.#offset);
    else if (row && this.#inString && this.#refuse(row, CUT_OFF)) return;
    this.#inString = false;
    this.#escaped = false;
    this.#line++;
    this.#lineStart = this.#offset;
  }

  #between(byte: number): void {
    if (byte === COMMA || BOM.includes(byte)) return;
    const start = this.#place();
    if (byte === CLOSE_ARRAY) {
      // The rest of a HAR file is of no interest.
      if (this.#list?.isHar) this.#row = { start: { ...start, line: 0, column: 0 }, depth: 2, isSkipped: true };
      this.#setList(undefined);
    } else if (byte === OPEN_ARRAY && !this.#list) this.#setList({ start, isHar: false });
    else {
      this.#row = { start, depth: opens(byte) ? 1 : 0 };
      this.#inString = byte === QUOTE;
    }
  }

  #within(row: OpenRow, byte: number): void {
    if (byte === QUOTE) this.#inString = true;
    else if (row.depth === 0) {
      // What is no container ends with its line, or with its place in the array.
      if (!this.#list || (byte !== COMMA && byte !== CLOSE_ARRAY)) return;
      this.#close(row, this.#offset - 1);
      this.#between(byte);
    } else if (closes(byte)) {
      if (--row.depth === 0) this.#close(row, this.#offset);
    } else if (byte === OPEN_ARRAY && this.#opensHarEntries(row)) {
      this.#row = undefined;
      this.#setList({ start: this.#place(), isHar: true });
    } else if (opens(byte) && ++row.depth > MAX_NESTING) this.#refuse(row, TOO_DEEP);
  }

  /** Whether `byte`, the first of its line, shows that the row was cut off. If so, reading starts again at the next. */
  #endsRow(row: OpenRow, byte: number): boolean {
    const place = this.#place();
    // After a broken row of one line, even a line that is no JSON is a row of its own.
    const followsBrokenLine = row.isSkipped && this.#previousLine === row.start.line && !closes(byte);
    if (!(opens(byte) || followsBrokenLine) || place.column > row.start.column) return false;
    row.restart ??= place;
    if (!row.isSkipped && [COMMA, COLON, OPEN_ARRAY].includes(this.#previous)) return false;
    return this.#refuse(row, CUT_OFF);
  }

  #opensHarEntries({ start, depth, isSkipped }: OpenRow): boolean {
    if (depth !== 2 || isSkipped || this.#list) return false;
    const key = this.#window.text(Math.max(start.offset, this.#offset - 64), this.#offset);
    const head = (): string => this.#window.text(start.offset, Math.min(start.offset + 1024, this.#offset));
    return /"entries"\s*:\s*\[$/.test(key) && /"log"\s*:\s*\{/.test(head());
  }

  #close(row: OpenRow, end: number): void {
    const { offset, line } = row.start;
    const text = row.isSkipped ? "" : this.#window.text(offset, end);
    const value = parseLooseJson(text);
    const kind = this.#list?.isHar ? "har-entry" : "row";
    if (value !== undefined) this.#pieces.push({ kind, line, value, size: end - offset });
    else if (!COMMENT_OR_FENCE.test(text)) this.#refuse(row, NOT_JSON);
    this.#row = undefined;
  }

  /** Reports the row, once. Returns whether that took the reading back, to a row that this one had swallowed. */
  #refuse(row: OpenRow, problem: string): boolean {
    const { start, restart, isSkipped } = row;
    if (!isSkipped) this.#pieces.push({ kind: "bad", line: start.line, problem: restart ? CUT_OFF : problem });
    row.isSkipped = true;
    if (!restart) return false;
    // With an array on each line, the broken row took the end of its array with it.
    if (this.#list?.start.line === start.line && this.#window.at(restart.offset) === OPEN_ARRAY)
      this.#setList(undefined);
    this.#row = undefined;
    this.#inString = false;
    this.#escaped = false;
    this.#offset = restart.offset;
    this.#line = restart.line;
    this.#lineStart = restart.offset - restart.column;
    return true;
  }

  #setList(list: { start: Place; isHar: boolean } | undefined): void {
    this.#list = list;
    this.#pieces.push({ kind: "edge" });
  }

  /** Of the byte just read. */
  #place(): Place {
    return { offset: this.#offset - 1, line: this.#line, column: this.#offset - 1 - this.#lineStart };
  }
}

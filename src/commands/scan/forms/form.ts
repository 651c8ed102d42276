import { asString, type JsonObject } from "../../../core/index.ts";
import { readTime } from "../../../wire/index.ts";

/** One kind of log. */
export interface Form {
  name: string;
  /** For the reference: what is read, and where it is found. */
  reads: string;
  /** Its files also hold bookkeeping, of kinds that change with every release. */
  hasBookkeeping?: boolean;
  fits(record: JsonObject): boolean;
  /** It may throw `UnreadableRow`. `memory` keeps what it is given for the next records, though not for ever. */
  read(record: JsonObject, memory: Memory): Piece[];
}

export interface Memory {
  get(key: string): string | undefined;
  set(key: string, value: string): unknown;
}

export type Piece = Logged | Entry | Half | { is: "unreadable"; problem: string };

/** A model call, or a whole conversation. */
export interface Logged {
  is: "call" | "transcript";
  /** An exchange or a transcript, as `readRow` takes them. */
  row: JsonObject;
  /** The other fields of the request. */
  options?: JsonObject;
  /** Within one trace, the same answer twice is one answer that was logged twice. */
  trace?: unknown;
  /** Some of its messages are missing. */
  hasGap?: boolean;
  /** What the log puts where it has shortened a text. */
  cutMark?: string;
}

/** A line of a log that has a line for each message. */
export interface Entry {
  is: "entry";
  messages: unknown[];
  /** Tells apart the conversations of one file. Without it, the entry belongs to the same one as the entry before. */
  thread?: string;
  /** Entries with the same id stand together, at the place of the first. */
  id?: unknown;
  /** It takes the place of the earlier entries with its id. */
  replaces?: boolean;
  /** The user broke off, so what the model had just said was not its answer. */
  interrupts?: boolean;
  /** The model said it on its way to a call, so it is no answer, even if the call never came. */
  isAside?: boolean;
  /** It sums up earlier turns, and so adds nothing where those are in the log. */
  isSummary?: boolean;
  time?: number;
  model?: unknown;
}

/** A request or a reply, whose other half is in another file. */
export interface Half {
  is: "request" | "reply";
  id: string;
  row: JsonObject;
}

/** A field that an export spells in camel case or in snake case, and CSV in lower case. */
export function field(record: JsonObject, name: string): unknown {
  return record[name] ?? record[name.replace(/[A-Z]/g, "_$&").toLowerCase()] ?? record[name.toLowerCase()];
}

/** Exports write UTC and may not say so. A date such as 01/02/2026 could be either of two days, so it is none. */
export function timeOf(stamp: unknown): number | undefined {
  const text = asString(stamp)?.trim() ?? "";
  if (!text || /^[\d.]+$/.test(text)) return readTime(Number(stamp));
  if (/^\d{4}-\d\d-\d\d[T ][\d:.]+$/.test(text)) return readTime(`${text.replace(" ", "T")}Z`);
  return /^\d{4}|[a-z]{3}/i.test(text) ? readTime(text) : undefined;
}

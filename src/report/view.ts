import type { Evidence, Finding, Interval, Item, Severity, Verdict } from "../core/index.ts";
import type { RuleCount } from "./totals.ts";

/** What a report says, in no format. Every string in it is plain text, which each format escapes. */
export interface View {
  /** Names a page, after the command. It is the verdict unless given. */
  title?: string;
  /** What the command was run on. */
  subject?: string;
  /** A terminal ends with it, and a page begins with it. */
  headline?: Headline;
  sections: Some<Section>;
  /** The items as CI tools get them, when that is more than the report has. */
  cases?: Case[];
  /** What was seen and left out, for CI tools. It has no verdict. */
  skipped?: { id: string; reason: string }[];
}

export interface Headline {
  /** The answer to the reader's question, with which a terminal begins too. */
  lead?: { text: string; notes: string[] };
  text: Text;
  notes?: Some<string>;
  /** How often each rule found something. */
  rules?: RuleCount[];
  /** What to do about it. */
  advice?: Section;
}

export interface Section extends Optional {
  /** Starts a new part of a page. */
  title?: string;
  heading?: Text;
  /** Sets the section apart, as a card. */
  verdict?: Verdict;
  /** On a page it stays closed, under its title, until the reader opens it. */
  isFolded?: boolean;
  blocks: Some<Block>;
}

export type Block = Optional &
  (
    | { kind: "paragraph"; text: Text; under?: Some<Block> }
    | { kind: "fields"; fields: Some<[label: string, value: Text]> }
    | { kind: "table"; head?: Text[]; rows: (Text | Quote)[][]; hasEqualColumns?: boolean }
    /** Evidence that is a log is shown as lines, since its last ones matter most. */
    | { kind: "finding"; finding: Finding; note?: Text; isLog?: boolean }
    | Quote
    | Frame
    | { kind: "diff"; text: string }
    | { kind: "rates"; rates: RateFigure[]; isComparison: boolean }
  );

export interface Quote {
  kind: "quote";
  text: string;
  marks?: Evidence[];
}

/** A place in a file, which has these `lines`. */
export interface Frame {
  kind: "frame";
  region: Region;
  severity: Severity;
  lines: string[];
}

export interface RateFigure {
  label: string;
  figure: string;
  verdict: Verdict;
  interval: Interval;
  share: string;
  breakdown: string;
}

export type Text = string | Span | (Text | false | undefined)[];

export interface Span extends Optional {
  text: string;
  tone?: Tone;
  isStrong?: boolean;
  /** A command, to be copied. */
  isCommand?: boolean;
  /** The interval that the text gives, for a page to draw. */
  interval?: Interval;
}

export type Tone = Verdict | Severity | "dim" | "hint";

export interface Case extends Item {
  file?: string;
  findings: (Finding & { region?: Region; help?: { summary: string; why: string; fix: string } })[];
  /** The whole story of a failure. */
  details?: string;
}

/** Positions count from 1, in UTF-16 units, and the end is just past the last character. */
export interface Region {
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

interface Optional {
  /** Left out where room is short, as in a terminal. */
  isExtra?: boolean;
}

/** A list whose entries may be conditional. */
export type Some<T> = (T | false | undefined | "")[];

export function present<T>(list: Some<T> = []): T[] {
  return list.filter((entry): entry is T => Boolean(entry));
}

export function spansOf(text: Text): Span[] {
  if (Array.isArray(text)) return present(text).flatMap(spansOf);
  return [typeof text === "string" ? { text } : text];
}

/** Two spaces. White space within one span is shown as a single space. */
export const GAP: Text = [" ", " "];

export function paragraph(...text: Some<Text>): Block {
  return { kind: "paragraph", text };
}

export function toned(tone: Tone, text: string): Span {
  return { text, tone };
}

export function strong(text: string, tone?: Tone): Span {
  return { text, tone, isStrong: true };
}

export function dim(text: string): Span {
  return { text, tone: "dim" };
}

export function findingBlock(finding: Finding): Block {
  return { kind: "finding", finding };
}

/** An item under its verdict and id, with its reason and then `blocks`. */
export function itemSection({ id, verdict, reason }: Item, blocks: Some<Block>): Section {
  const heading = [toned(verdict, verdict), " ", strong(id)];
  return { heading, verdict, blocks: [reason && paragraph(reason), ...blocks] };
}

/** Says how many entries were left out, and which flag shows them. */
export function andMore(count: number, flag = "--json"): Block | false {
  return count > 0 && paragraph(`… and ${count} more. ${flag} lists them all.`);
}

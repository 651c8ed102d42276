/** Offsets into a document's text, in UTF-16 units. */
export interface Span {
  start: number;
  end: number;
}

/** One character as a reader sees it. Its source may be longer: an entity, an escape, a line break with its indent. */
export interface Character extends Span {
  kind: "character";
  /** A plain space for any white space, and empty for what is not seen. */
  text: string;
  inHeading: boolean;
}

/** Markup within a sentence, such as `<em>` or `**`. */
export interface InlineMark extends Span {
  kind: "open" | "close";
  /** The same for an opening mark and its closing one. */
  pair: number;
  /** A `delimiter` turns into text once there is nothing between it and its partner. */
  role: "link" | "tag" | "delimiter";
}

/** The smallest part of a document that an edit keeps or removes. */
export type Token = Character | InlineMark;

/** Writes one character so that it reads as itself. `before` and `after` are the nearby text of its line. */
type Escape = (character: string, before: string, after: string) => string;

/** A part of a document that may be readable by itself, after `lead`. */
export interface Excerpt extends Span {
  lead: string;
}

export interface Format {
  /** What may be edited, in order. Whatever lies between two tokens may not, and ends a passage. */
  read(source: string): Token[];
  /** Widens a span between two passages to where reading can begin and end, if that is not just anywhere. */
  excerpts?(source: string): (span: Span) => Excerpt;
  escape: Escape;
  /** Spells any character in a way that cannot combine with its neighbours, if the format has one. */
  reference?(character: string): string;
}

const SOFT_HYPHEN = "\u00AD";

export function character(start: number, end: number, text: string, inHeading: boolean): Character {
  return { kind: "character", start, end, text: /\s/.test(text) ? " " : text === SOFT_HYPHEN ? "" : text, inHeading };
}

/** The characters of a span in which each stands for itself. */
export function literals(source: string, { start, end }: Span, inHeading: boolean): Character[] {
  let at = start;
  return Array.from(source.slice(start, end), (text) => {
    at += text.length;
    return character(at - text.length, at, text, inHeading);
  });
}

export function textOf(token: Token): string {
  return token.kind === "character" ? token.text : "";
}

export function isVisible(token: Token): boolean {
  return textOf(token).trim() !== "";
}

/** Text as it will read once it is written. */
export function tidy(text: string): string {
  return text.replaceAll(SOFT_HYPHEN, "").replace(/\s+/g, " ").trim();
}

export function numericReference(character: string): string {
  return `&#${character.codePointAt(0)};`;
}

export function wholeLines(source: string, span: Span): Span {
  let { start, end } = span;
  while (/[^\r\n]/.test(source.charAt(start - 1))) start--;
  while (/[^\r\n]/.test(source.charAt(end))) end++;
  return { start, end };
}

export function linesOf(source: string): Span[] {
  return Array.from(source.matchAll(/(?<=^|\n|\r(?!\n))[^\r\n]*/g), ({ 0: line, index }) => ({
    start: index,
    end: index + line.length,
  }));
}

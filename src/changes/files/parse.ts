import { type Format, isVisible, type Span, type Token, textOf } from "./token.ts";

const FRONT_MATTER = /^\uFEFF?(---|\+\+\+)[ \t]*[\r\n].*?(?<=[\r\n])(?:\1|\.\.\.)[ \t]*(?=[\r\n]|$)|^\uFEFF/s;
/** A tag that is never closed takes the rest of the file, or PHP's the rest of its code block. */
const TEMPLATE = new RegExp(
  [
    String.raw`\{%-?\s*(comment|highlight|raw|verbatim)\b.*?(?:end\1\s*-?%\}|$)`,
    String.raw`\{\{[<%]\s*highlight\b.*?(?:/\s*highlight\s*[>%]\}\}|$)`,
    String.raw`\{\{!--.*?(?:--\}\}|$)`,
    String.raw`\{\{.*?(?:\}\}+|$)`,
    String.raw`\{%.*?(?:%\}|$)`,
    String.raw`\{#[\s-].*?(?:#\}|$)`,
    "<%.*?(?:%>|$)",
    String.raw`<\?(?:php|=).*?(?:\?>|(?=\n\x60{3})|$)`,
  ].join("|"),
  "gs",
);
const NEVER_EDITED = [
  /(?:\b[a-z][a-z\d+.-]{0,30}:\/\/|\bwww\.|\bmailto:)(?:\S*[^\s.,;:!?)'"”’])?/giu,
  /(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+/g,
  /\p{Cc}/gu,
];

/** A passage with its tokens. */
export interface ParsedPassage extends Span {
  tokens: Token[];
  text: string;
  isHeading: boolean;
}

export interface ParsedSource {
  source: string;
  tokens: Token[];
  passages: ParsedPassage[];
}

/** Every pattern in `protect` has the `g` flag. */
export function parseSource(source: string, format: Format, protect: RegExp[]): ParsedSource {
  const tokens = outsideTemplates(source.replace(FRONT_MATTER, filledWith("\n")), format);
  const passages = splitAtGaps(tokens)
    .flatMap((run) => splitAtGaps(without([...NEVER_EDITED, ...protect], collapsed(run))))
    .map(trimmed)
    .flatMap(passageOf);
  return { source, tokens, passages };
}

function filledWith(filler: string): (match: string) => string {
  return (match) => filler.repeat(match.length);
}

/** What looks like a template's tag may be none, so only what is text both with and without such tags is kept. */
function outsideTemplates(source: string, format: Format): Token[] {
  const asWritten = format.read(source);
  const masked = source.replace(TEMPLATE, filledWith("\0"));
  if (masked === source) return asWritten;
  const keyOf = (token: Token): string => `${token.start} ${token.end} ${textOf(token)}`;
  const asTemplate = new Set(format.read(masked).map(keyOf));
  return asWritten.filter((token) => asTemplate.has(keyOf(token)));
}

function splitAtGaps(tokens: Token[]): Token[][] {
  const runs: Token[][] = [];
  for (const token of tokens) {
    const run = runs.at(-1);
    if (run?.at(-1)?.end === token.start) run.push(token);
    else runs.push([token]);
  }
  return runs;
}

/** Of white space in a row, only the first is seen. */
function collapsed(tokens: Token[]): Token[] {
  let last = "";
  return tokens.map((token) => {
    if (textOf(token) === " " && last === " ") return { ...token, text: "" };
    last = textOf(token) || last;
    return token;
  });
}

function without(patterns: RegExp[], tokens: Token[]): Token[] {
  const text = tokens.map(textOf).join("");
  const isMatched = new Uint8Array(text.length);
  for (const pattern of patterns) {
    for (const { 0: match, index } of text.matchAll(pattern)) isMatched.fill(1, index, index + match.length);
  }
  let at = 0;
  return tokens.filter((token) => {
    const isKept = !isMatched[at] || (textOf(token) === "" && !isMatched[at - 1]);
    at += textOf(token).length;
    return isKept;
  });
}

/** Takes in the marks at either end whose partner is within, so that new words can go before or after them. */
function trimmed(tokens: Token[]): Token[] {
  const first = tokens.findIndex(isVisible);
  const last = tokens.findLastIndex(isVisible);
  const pairs = new Set(tokens.slice(first, last).flatMap((token) => (token.kind === "character" ? [] : token.pair)));
  const belongs = (token?: Token): boolean =>
    token !== undefined && token.kind !== "character" && pairs.has(token.pair);
  let [from, to] = [first, last + 1];
  while (belongs(tokens[from - 1])) from--;
  while (belongs(tokens[to])) to++;
  return first < 0 ? [] : tokens.slice(from, to);
}

function passageOf(tokens: Token[]): ParsedPassage[] {
  const [first, last] = [tokens[0], tokens.at(-1)];
  if (!first || !last) return [];
  const isHeading = tokens.some((token) => token.kind === "character" && token.inHeading);
  return [{ start: first.start, end: last.end, tokens, text: tokens.map(textOf).join(""), isHeading }];
}

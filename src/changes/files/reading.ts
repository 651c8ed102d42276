import { type Atom, type Format, isInk, type Span, textOf } from "./atom.ts";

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

/** A passage, with what it is made of. */
export interface Stretch extends Span {
  atoms: Atom[];
  text: string;
  isHeading: boolean;
}

export interface Reading {
  source: string;
  atoms: Atom[];
  stretches: Stretch[];
}

/** Every pattern in `protect` has the `g` flag. */
export function readSource(source: string, format: Format, protect: RegExp[]): Reading {
  const atoms = outsideTemplates(source.replace(FRONT_MATTER, filledWith("\n")), format);
  const stretches = splitAtGaps(atoms)
    .flatMap((run) => splitAtGaps(without([...NEVER_EDITED, ...protect], collapsed(run))))
    .map(trimmed)
    .flatMap(stretchOf);
  return { source, atoms, stretches };
}

function filledWith(filler: string): (match: string) => string {
  return (match) => filler.repeat(match.length);
}

/** What looks like a template's tag may be none, so text must be text either way. */
function outsideTemplates(source: string, format: Format): Atom[] {
  const asWritten = format.read(source);
  const masked = source.replace(TEMPLATE, filledWith("\0"));
  if (masked === source) return asWritten;
  const keyOf = (atom: Atom): string => `${atom.start} ${atom.end} ${textOf(atom)}`;
  const asTemplate = new Set(format.read(masked).map(keyOf));
  return asWritten.filter((atom) => asTemplate.has(keyOf(atom)));
}

function splitAtGaps(atoms: Atom[]): Atom[][] {
  const runs: Atom[][] = [];
  for (const atom of atoms) {
    const run = runs.at(-1);
    if (run?.at(-1)?.end === atom.start) run.push(atom);
    else runs.push([atom]);
  }
  return runs;
}

/** Of white space in a row, only the first is seen. */
function collapsed(atoms: Atom[]): Atom[] {
  let last = "";
  return atoms.map((atom) => {
    if (textOf(atom) === " " && last === " ") return { ...atom, text: "" };
    last = textOf(atom) || last;
    return atom;
  });
}

function without(patterns: RegExp[], atoms: Atom[]): Atom[] {
  const text = atoms.map(textOf).join("");
  const isMatched = new Uint8Array(text.length);
  for (const pattern of patterns) {
    for (const { 0: match, index } of text.matchAll(pattern)) isMatched.fill(1, index, index + match.length);
  }
  let at = 0;
  return atoms.filter((atom) => {
    const isKept = !isMatched[at] || (textOf(atom) === "" && !isMatched[at - 1]);
    at += textOf(atom).length;
    return isKept;
  });
}

/** Takes in the marks at either end whose partner is within, so that new words can go before or after them. */
function trimmed(atoms: Atom[]): Atom[] {
  const first = atoms.findIndex(isInk);
  const last = atoms.findLastIndex(isInk);
  const pairs = new Set(atoms.slice(first, last).flatMap((atom) => (atom.kind === "character" ? [] : atom.pair)));
  const belongs = (atom?: Atom): boolean => atom !== undefined && atom.kind !== "character" && pairs.has(atom.pair);
  let [from, to] = [first, last + 1];
  while (belongs(atoms[from - 1])) from--;
  while (belongs(atoms[to])) to++;
  return first < 0 ? [] : atoms.slice(from, to);
}

function stretchOf(atoms: Atom[]): Stretch[] {
  const [first, last] = [atoms[0], atoms.at(-1)];
  if (!first || !last) return [];
  const isHeading = atoms.some((atom) => atom.kind === "character" && atom.inHeading);
  return [{ start: first.start, end: last.end, atoms, text: atoms.map(textOf).join(""), isHeading }];
}

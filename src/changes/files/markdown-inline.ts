import { html } from "./html.ts";
import { character, type InlineMark, literals, type Span, type Token } from "./token.ts";

const TARGET = String.raw`\(\s*(?:<[^<>\n]*>|(?:\\.|[^\s\\()]|\([^\s\\()]*\))*)(?:\s+(?:"[^"\\]*"|'[^'\\]*'))?\s*\)`;
const LABEL = String.raw`(?:\\.|[^\\[\]<\x60])`;
const CODE_IN_LABEL = String.raw`\x60[^\x60[\]]+\x60(?!\x60)`;
const IMAGE = String.raw`!\[${LABEL}*\]${TARGET}`;
const ATTRIBUTE = String.raw`\s+[a-zA-Z_:][\w.:-]*(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'=<>\x60]+))?`;
const SYNTAX = new RegExp(
  [
    String.raw`\\\n| {2}\n`,
    String.raw`(?<escape>\\[!-/:-@[-\x60{-~])`,
    String.raw`(?<entity>&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z\d]{2,32});)`,
    String.raw`(?<!\x60)(?<ticks>\x60+)(?!\x60).*?(?<!\x60)\k<ticks>(?!\x60)`,
    String.raw`(?<tag><[a-zA-Z][a-zA-Z\d-]*(?:${ATTRIBUTE})*\s*/?>|</[a-zA-Z][a-zA-Z\d-]*\s*>|<!--(?!-?>).*?-->)`,
    String.raw`\[(?<label>(?!\^)${LABEL}+)\](?:${TARGET}|\[${LABEL}+\])`,
    // Autolinks, images, links around code or images, footnotes, and brackets that may be a link's name.
    String.raw`(?:<[a-zA-Z][\w+.-]*[:@][^\s<>\x60[\]]*>|\[\[${LABEL}+\]\]|!?\[(?:${IMAGE}|${CODE_IN_LABEL}|${LABEL})*\](?:${TARGET}|\[${LABEL}*\]|(?![(:[])))`,
    String.raw`(?<run>\*+|_+|~+)`,
    String.raw`(?<doubt>[\x60[\]]|<[^\s\d=]|<\S*@)`,
    "(?<plain>.)",
  ].join("|"),
  "gsu",
);
/** Formulas, admonitions, attribute lists and stray table rows, which belong to one dialect or another. */
const EXTENSION = /\$\$|^(?::::|!!!)|\{[:#.]|--:? ?\|/m;
/** CommonMark has counted symbols such as `€` as punctuation only since version 0.31. */
const PUNCTUATION = [/[\p{P}\p{S}]/u, /[\p{P}$+<=>^`|~]/u];
const LONGEST_BLOCK = 20_000;

interface DelimiterRun extends Span {
  text: string;
  canOpen: boolean;
  canClose: boolean;
  isDisputed: boolean;
}

interface Inline {
  /** None, if the text holds anything that Markdown's dialects might read in different ways. */
  tokens: Token[];
  tags: Span[];
}

/** Reads the text of one block, whose lines are joined by `\n`. */
export function readInline(text: string, inHeading: boolean): Inline {
  const tags: Span[] = [];
  let isInDoubt = EXTENSION.test(text);

  function read(within: Span): Token[] {
    const tokens: Token[] = [];
    const runs: DelimiterRun[] = [];
    for (const { 0: match, index, groups = {} } of text.slice(within.start, within.end).matchAll(SYNTAX)) {
      const start = within.start + index;
      const end = start + match.length;
      if (groups.doubt) isInDoubt = true;
      else if (groups.tag) tags.push({ start, end });
      else if (groups.run) runs.push(runAt(text, { start, end }));
      else if (groups.escape) tokens.push(character(start, end, match.charAt(1), inHeading));
      else if (groups.entity) tokens.push(...entityAt(match, start, inHeading));
      else if (groups.plain) tokens.push(character(start, end, match, inHeading));
      else if (groups.label) {
        const label = { start: start + 1, end: start + 1 + groups.label.length };
        tokens.push(...marksOf({ start, end: label.start }, { start: label.end, end }, "link"), ...read(label));
      }
    }
    const emphasis = pairUp(runs);
    if (emphasis) tokens.push(...emphasis.marks, ...emphasis.loose.flatMap((run) => literals(text, run, inHeading)));
    else isInDoubt = true;
    return tokens;
  }

  if (text.length > LONGEST_BLOCK) return { tokens: [], tags: [{ start: 0, end: text.length }] };
  const tokens = read({ start: 0, end: text.length });
  return { tokens: isInDoubt ? [] : tokens.sort((a, b) => a.start - b.start), tags };
}

/** A name that HTML does not know is plain text. */
function entityAt(match: string, start: number, inHeading: boolean): Token[] {
  const [first, ...more] = html.read(match);
  const isKnown = more.length === 0;
  if (isKnown) return first?.kind === "character" ? [{ ...first, start, end: start + match.length, inHeading }] : [];
  return Array.from(match, (text, at) => character(start + at, start + at + 1, text, inHeading));
}

/** CommonMark's rules for which side of a word a run of `*`, `_` or `~` is on. */
function runAt(text: string, { start, end }: Span): DelimiterRun {
  const neighbours = [[...text.slice(Math.max(0, start - 2), start)].at(-1), [...text.slice(end, end + 2)][0]];
  const sides = PUNCTUATION.map((punctuation) => {
    const [before = 0, after = 0] = neighbours.map((each = " ") =>
      /\s/.test(each) ? 0 : punctuation.test(each) ? 1 : 2,
    );
    const isInsideWord = text[start] === "_" && before === 2 && after === 2;
    return {
      canOpen: after > 0 && after >= before && !isInsideWord,
      canClose: before > 0 && before >= after && !isInsideWord,
    };
  });
  const [canOpen, canClose] = [sides.some((side) => side.canOpen), sides.some((side) => side.canClose)];
  const isDisputed = sides.some((side) => side.canOpen !== canOpen || side.canClose !== canClose);
  return { start, end, text: text.slice(start, end), canOpen, canClose, isDisputed };
}

/** Gives up on runs that overlap or differ in length, which a renderer would split. */
function pairUp(runs: DelimiterRun[]): { marks: InlineMark[]; loose: DelimiterRun[] } | undefined {
  const marks: InlineMark[] = [];
  const loose: DelimiterRun[] = [];
  const open: DelimiterRun[] = [];
  for (const run of runs) {
    if (run.isDisputed) return undefined;
    const opener = run.canClose ? open.findLast(({ text }) => text[0] === run.text[0]) : undefined;
    if (!opener) (run.canOpen ? open : loose).push(run);
    else if (opener !== open.pop() || opener.text !== run.text || /^~$|~~~/.test(run.text)) return undefined;
    else marks.push(...marksOf(opener, run, "delimiter"));
  }
  return { marks, loose: [...loose, ...open] };
}

function marksOf(open: Span, close: Span, role: InlineMark["role"]): InlineMark[] {
  return [
    { kind: "open", start: open.start, end: open.end, pair: open.start, role },
    { kind: "close", start: close.start, end: close.end, pair: open.start, role },
  ];
}

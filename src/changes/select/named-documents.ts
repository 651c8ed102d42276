import { QUOTED } from "./instruction.ts";

export interface Named {
  documents: string[];
  /** Names that fit no document. */
  unknown: string[];
  /** The instruction without the names, which are no key words. */
  rest: string;
}

const FILE_NAME = /^\/?[\p{L}\p{N}_./-]+\.(?:html?|md|markdown|txt)$/iu;
/** "the fees page", or "the about, fees and contact pages". */
const PAGE_LIST =
  /\b(?:the|our) ((?:(?!(?:the|our|on|in|of|for|to|from|across|every|all|each) )[\p{L}\p{N}'’&-]+,? (?:(?<=and |, )the )?){0,12}?(?:[\p{L}\p{N}'’&-]+ |home))pages?\b/giu;
const NO_NAME = /^(?:\d+|two|three|four|five|six|seven|eight|nine|ten|other|same|whole|entire|following|web)\b/;

/** The documents that an instruction names, by file name or as "the … page". */
export function namedIn(instruction: string, all: string[]): Named {
  const documents = new Set<string>();
  const unknown: string[] = [];
  const take = (name: string, found: string[]): string => {
    if (found.length === 0) unknown.push(name);
    for (const document of found) documents.add(document);
    return "";
  };
  const byPath = (path: string): string[] => {
    const name = path.replace(/^\.?\//, "");
    return all.includes(name) ? [name] : all.filter((document) => document.endsWith(`/${name}`));
  };

  const inProse = (prose: string): string =>
    prose
      .replace(/[^\s,;:()]*[^\s,;:().!?]/g, (word) => {
        const isName = FILE_NAME.test(word) || (/[./]/.test(word) && all.includes(word));
        return isName ? take(word, byPath(word)) : word;
      })
      .replace(PAGE_LIST, (whole, list: string) => {
        const names = list
          .toLowerCase()
          .split(/,|\band\b|&/)
          .map((name) => name.replace(/\bthe\b/, "").trim());
        if (names.some((name) => NO_NAME.test(name))) return whole;
        for (const name of names.filter(Boolean)) take(name, byTitle(name, all));
        return "";
      });

  let rest = "";
  let position = 0;
  for (const { 0: quotation, index } of instruction.matchAll(QUOTED)) {
    const lead = instruction.slice(position, index);
    const found = /\b(?:on|in|and)\s*$|,\s*$/i.test(lead) ? byPath(quotation.slice(1, -1)) : [];
    rest += inProse(lead) + (found.length > 0 ? take(quotation, found) : quotation);
    position = index + quotation.length;
  }
  rest += inProse(instruction.slice(position));
  return { documents: [...documents], unknown, rest };
}

/** Those whose file name is the title, or else those whose file name holds it. */
function byTitle(title: string, all: string[]): string[] {
  const wanted = wordsOf(/^(?:home|front|start|main)$/.test(title) ? "index" : title);
  const titled = all.map((document) => {
    const name = document.replace(/\.\w+$/, "").replace(/\/index$/, "");
    return { document, words: wordsOf(name.slice(name.lastIndexOf("/") + 1)) };
  });
  const holding = titled.filter(({ words }) => wanted.every((word) => words.includes(word)));
  const exact = holding.filter(({ words }) => words.length === wanted.length);
  return (exact.length > 0 ? exact : holding).map(({ document }) => document);
}

function wordsOf(name: string): string[] {
  return (name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [])
    .filter((word) => word !== "us")
    .map((word) => word.replace(/s$/, ""));
}

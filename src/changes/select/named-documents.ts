import { QUOTED } from "./instruction.ts";

export interface Named {
  documents: string[];
  /** Those that it says to leave alone. */
  excluded: string[];
  /** Names that fit no document. */
  unknown: string[];
  /** The instruction without the names, which are no key words. */
  rest: string;
}

const FILE_NAME = /^\/?[\p{L}\p{N}_./-]+\.(?:html?|md|markdown|txt)$/iu;
/** "the fees page", or "the about, fees and contact pages". */
const PAGE_LIST =
  /\b(?:the|our) ((?:(?!(?:the|our|on|in|of|for|to|from|across|every|all|each) )[\p{L}\p{N}'’&-]+,? (?:(?<=and |or |, )the )?){0,12}?(?:[\p{L}\p{N}'’&-]+ |home))pages?\b/giu;
const NO_NAME = /^(?:\d+|two|three|four|five|six|seven|eight|nine|ten|other|same|whole|entire|following|web)\b/;
/** Where a name stood, with its number. */
const NAME = /\uFFFC(\d+)\uFFFC/g;
const LEAVES_OUT = [
  "except(?:ing)?|excluding|exclude|apart from|other than|with the exception of|leav(?:e|ing)(?: out)?",
  "skip(?:ping)?|ignor(?:e|ing)|not|never|(?<=(?:all|everywhere|everything|pages?|files?|documents?|site) )but",
  "(?:do not|don['’]t|never|without) (?:touch|chang|edit)(?:e|ing)?(?: it| anything)?",
].join("|");
const PLACE = `(?:(?:on|in|for|from|the) )*${NAME.source}`;
/** "except in a.html and on the fees page", or "but leave a.html alone". */
const EXCLUSION = new RegExp(
  String.raw`\b(?:but )?(?:${LEAVES_OUT}):? ${PLACE}(?:(?:,? (?:and|n?or)|,) ${PLACE})*(?: (?:alone|untouched|unchanged|as it is))?`,
  "gi",
);

/** The documents that an instruction names, by file name or as "the … page". */
export function namedIn(given: string, all: string[]): Named {
  const instruction = given.replace(/[\s\uFFFC]+/g, " ");
  const mentions: string[][] = [];
  const unknown: string[] = [];
  const take = (name: string, found: string[]): string => {
    if (found.length === 0) unknown.push(name);
    return `\uFFFC${mentions.push(found) - 1}\uFFFC`;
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
          .split(/,|\b(?:and|or)\b|&/)
          .map((name) => name.replace(/\bthe\b/, "").trim());
        if (names.some((name) => NO_NAME.test(name))) return whole;
        return names.flatMap((name) => (name ? take(name, byTitle(name, all)) : [])).join(", ");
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

  const documentsIn = (text: string): string[] =>
    [...text.matchAll(NAME)].flatMap(([, index]) => mentions[Number(index)] ?? []);
  const excluded = (rest.match(EXCLUSION) ?? []).flatMap(documentsIn);
  rest = rest.replace(EXCLUSION, "");
  const withoutNames = rest.replace(new RegExp(`${NAME.source}(?:, ${NAME.source})*`, "g"), "");
  return { documents: documentsIn(rest), excluded, unknown, rest: withoutNames };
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

import { readFileSync, statSync } from "node:fs";
import { contains, decodeText, pathFrom } from "../../core/index.ts";
import { type Source, TOOLS_IN_JSON } from "./check.ts";
import { languageOf } from "./syntax/parse.ts";
import { newPatterns, type Walk, walk, whyUnreadable } from "./walk.ts";

const MAX_BYTES = 2 ** 20;
const NOT_WRITTEN_BY_HAND = /\.min\.[cm]?js$|\.d\.[cm]?ts$/;
const MINIFIED_LINE = 300;
const SMALLEST_BUNDLE = 5000;

export interface Sources {
  /** Every line ends in `\n`, however it was saved. */
  sources: Source[];
  unread: Walk["unreadable"];
  /** The paths take in the whole working folder, not just the files of one commit, say. */
  isWholeProject: boolean;
  /** A folder was searched. Files that are named one by one may be any part of a project. */
  hasFolder: boolean;
}

export function readSources(paths: string[], ignore: string[]): Sources {
  const isIgnored = matcherOf(ignore);
  const { files, unreadable: unread } = walk(paths, {
    gitignore: true,
    skips: (path, isFolder) =>
      (!isFolder && (!languageOf(path) || NOT_WRITTEN_BY_HAND.test(path))) || isIgnored(path, isFolder),
  });
  const named = new Set(paths);
  const sources: Source[] = [];
  for (const path of files) {
    // Most JSON is data. To count it would let a folder with nothing but a package.json pass.
    const mayBeData = languageOf(path) === "json" && !named.has(path);
    try {
      const reason = whyRefused(path);
      const text = reason ? "" : decodeText(readFileSync(path)).replace(/\r\n?/g, "\n");
      if (!named.has(path) && isMinified(path, text)) continue;
      if (mayBeData && !TOOLS_IN_JSON.test(text)) continue;
      if (reason) unread.push({ path, reason });
      else sources.push({ path, text });
    } catch (error) {
      unread.push({ path, reason: whyUnreadable(error) });
    }
  }
  const isWholeProject = paths.some((path) => contains(path, "."));
  return { sources, unread, isWholeProject, hasFolder: files.some((path) => !named.has(path)) };
}

/** For patterns in the language of `.gitignore`, which start from the working folder. */
export function matcherOf(patterns: string[]): (path: string, isFolder?: boolean) => boolean {
  // People write ./src, which git would match with nothing.
  const matcher = newPatterns().add(patterns.map((pattern) => pattern.replace(/^(!?)\.\//, "$1/")));
  return (path, isFolder) => patterns.length > 0 && matcher.ignores(pathFrom(".", path) + (isFolder ? "/" : ""));
}

/** A short file may be one long prompt. An inline source map is one long line in a file that is otherwise readable. */
function isMinified(path: string, text: string): boolean {
  if (!/\.[cm]?js$/.test(path)) return false;
  const code = text.replace(/^\/\/# sourceMappingURL=.*/m, "");
  return code.length > SMALLEST_BUNDLE && code.length / code.split("\n").length > MINIFIED_LINE;
}

function whyRefused(path: string): string | undefined {
  if (!languageOf(path)) return "Its name does not end like a TypeScript, JavaScript, Python, PHP or JSON file's.";
  if (statSync(path).size > MAX_BYTES) return "It is larger than 1 MB. If it is generated, add it to `lint.ignore`.";
  return undefined;
}

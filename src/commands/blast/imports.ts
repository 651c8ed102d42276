import { basename, dirname, extname, resolve, sep } from "node:path";
import { addTo } from "../../core/index.ts";
import type { Place, Source } from "./source.ts";

export interface Import extends Place {
  imported: Source;
}

interface Module {
  source: Source;
  /** The parts of the path by which it is imported, in lower case. */
  segments: string[];
}

/** Go lists its imports as lone quoted paths. */
const IMPORT_LINE =
  /^\s*(?:import|from|use|using|mod|alias|(?:require|include)(?:_once|_relative)?)\b|\bfrom\s*["']|\b(?:require|include|import)(?:_once)?\s*[("'_]|^\t(?:\w+ )?"[\w./-]+"$/;
/** Python's `from package import (`, whose modules follow on further lines. */
const OPEN_LIST = /^\s*from \S+ import \([^)]*$/;
const FAMILIES = [
  /^\.(?:[cm]?[jt]sx?|vue|svelte|html?)$/,
  /^\.i?pyn?b?$/,
  /^\.(?:java|kts?|scala)$/,
  /^\.(?:c|cc|cpp|h|hpp)$/,
];
const FOLDER_MODULE = /^(?:index|__init__|mod)$/;
/** Folders that import paths leave out. */
const SOURCE_ROOT = /^(?:src|lib|app|include|packages|libs|main|java|kotlin)$/i;
const LONGEST_LINE = 1000;
const LONGEST_LIST = 100;

export function importLines({ text }: Source): { text: string; line: number }[] {
  const lines = text.split("\n");
  return lines.flatMap((each, line) => {
    if (each.length >= LONGEST_LINE || !IMPORT_LINE.test(each)) return [];
    if (!OPEN_LIST.test(each)) return { text: each, line };
    const list = lines.slice(line, line + LONGEST_LIST).join(" ");
    return { text: list.replace(/\).*/s, ")"), line };
  });
}

export function languageOf({ path, text }: Source): string {
  const extension = extname(path) || (/^import \w|^from \S+ import/m.test(text) ? ".py" : ".js");
  return FAMILIES.find((family) => family.test(extension))?.source ?? extension;
}

/** Which file imports which, told from the words of its import lines. */
export function findImports(code: Source[]): Import[] {
  const modules = new Map<string, Module[]>();
  for (const source of code) {
    const segments = segmentsOf(moduleOf(source));
    addTo(modules, `${languageOf(source)} ${segments.at(-1)}`, { source, segments });
  }
  return code.flatMap((source) => {
    const language = languageOf(source);
    const folder = dirname(source.path);
    const here = segmentsOf(folder);
    const searchPath = wordsOf(source.text.match(/\bsys\.path\..{0,300}/g)?.join(" ") ?? "");
    const named = (word = ""): Module[] => modules.get(`${language} ${word}`) ?? [];
    return importLines(source).flatMap(({ text, line }) => {
      if (text.startsWith("import type ")) return [];
      const quoted = /(?:from|require|import)\s*\(?["']([^"']+)["']/.exec(text)?.[1];
      const words = wordsOf(quoted ?? text);
      const found = quoted?.startsWith(".")
        ? atPath(resolve(folder, quoted.replace(/(?:\/index)?(?:\.(?:[cm]?[jt]sx?|php|rb))?$/, "")), named)
        : words.flatMap((word) => nearest(here, named(word), [...words, ...searchPath]));
      return found.filter((imported) => imported !== source).map((imported) => ({ source, line, imported }));
    });
  });
}

/** The path by which a file is imported. */
function moduleOf({ path }: Source): string {
  const stem = basename(path, extname(path));
  return FOLDER_MODULE.test(stem) || path.endsWith(".go") ? dirname(path) : resolve(dirname(path), stem);
}

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\w-]+/g) ?? [];
}

function segmentsOf(path: string): string[] {
  return path.toLowerCase().split(sep);
}

function atPath(path: string, named: (word?: string) => Module[]): Source[] {
  return named(segmentsOf(path).at(-1)).flatMap(({ source }) => (moduleOf(source) === path ? source : []));
}

/** The nearest files whose path the `words` name, so that `import config` never finds another project's config. */
function nearest(here: string[], candidates: Module[], words: string[]): Source[] {
  const reachable = candidates.flatMap(({ source, segments }) => {
    let shared = 0;
    while (shared < here.length && here[shared] === segments[shared]) shared++;
    const isSpelled = segments.every((name, index) => index < shared || words.includes(name) || SOURCE_ROOT.test(name));
    return isSpelled ? { source, shared } : [];
  });
  const most = Math.max(...reachable.map(({ shared }) => shared));
  return reachable.filter(({ shared }) => shared === most).map(({ source }) => source);
}

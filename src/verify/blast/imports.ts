import { basename, dirname, extname, resolve } from "node:path";
import { pathFrom } from "../walk.ts";
import type { Place, Source } from "./source.ts";

export interface Import extends Place {
  imported: Source;
}

/** Go lists its imports as lone quoted paths. */
const IMPORT_LINE =
  /^\s*(?:import|from|use|using|mod|alias|(?:require|include)(?:_once|_relative)?)\b|\bfrom\s*["']|\b(?:require|include|import)(?:_once)?\s*[("'_]|^\t(?:\w+ )?"[\w./-]+"$/;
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

export function importLines({ text }: Source): { text: string; line: number }[] {
  return text
    .split("\n")
    .flatMap((each, line) => (each.length < LONGEST_LINE && IMPORT_LINE.test(each) ? { text: each, line } : []));
}

export function languageOf({ path, text }: Source): string {
  const extension = extname(path) || (/^import \w|^from \S+ import/m.test(text) ? ".py" : ".js");
  return FAMILIES.find((family) => family.test(extension))?.source ?? extension;
}

/** Which file imports which, told from the words of its import lines. */
export function findImports(code: Source[]): Import[] {
  const modules = new Map<string, Source[]>();
  for (const source of code) {
    const key = `${languageOf(source)} ${basename(moduleOf(source)).toLowerCase()}`;
    modules.set(key, [...(modules.get(key) ?? []), source]);
  }
  return code.flatMap((source) => {
    const language = languageOf(source);
    const searchPath = source.text.match(/\bsys\.path\..{0,300}/g)?.join(" ") ?? "";
    return importLines(source).flatMap(({ text, line }) => {
      const named = (word: string): Source[] =>
        modules.get(`${language} ${word}`)?.filter((each) => each !== source) ?? [];
      const quoted = /(?:from|require|import)\s*\(?["']([^"']+)["']/.exec(text)?.[1];
      const words = wordsOf(quoted ?? text);
      const inReach = [...words, ...wordsOf(searchPath)];
      const found = quoted?.startsWith(".")
        ? atRelativePath(source, quoted, named)
        : words.flatMap((word) => nearest(source, named(word), inReach));
      return found.map((imported) => ({ source, line, imported }));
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

function atRelativePath(source: Source, written: string, named: (word: string) => Source[]): Source[] {
  const module = resolve(
    dirname(source.path),
    written.replace(/\.(?:[cm]?[jt]sx?|php|rb)$/, "").replace(/\/index$/, ""),
  );
  return named(basename(module).toLowerCase()).filter((each) => moduleOf(each) === module);
}

/** The closest of the files to which `words` spell the way. So `import config` is never another project's config. */
function nearest(source: Source, candidates: Source[], words: string[]): Source[] {
  const reachable = candidates.flatMap((candidate) => {
    const way = pathFrom(dirname(source.path), moduleOf(candidate)).toLowerCase().split("/");
    const isSpelled = way.every((step) => step === ".." || words.includes(step) || SOURCE_ROOT.test(step));
    return isSpelled ? { candidate, ups: way.filter((step) => step === "..").length } : [];
  });
  const least = Math.min(...reachable.map(({ ups }) => ups));
  return reachable.filter(({ ups }) => ups === least).map(({ candidate }) => candidate);
}

import { basename } from "node:path";
import { Files } from "./files.ts";

/** A file with none of these calls no model. */
const CALLS_MODEL =
  /completion|(generate|stream)(Text|Object|_?Content)|ollama|prism\b|kickoff|invoke_model|converse|\b(messages|responses|chat)\b(\.|\(|["']?\s*[:=,])|send_?message|\/api\/generate|v1\/(messages|responses)|\.a?invoke\(|(ask|call|query|prompt|invoke|run|to|with)_?(the_?)?(llm|model|(chat)?gpt|claude|openai|gemini|ai)\w*\(|llm(\(|_?(call|chat|complete|ask|generate))|model["']?\s*(:|=>)[^{}]{0,80}prompt|(llm|chain|model)(\.|->)a?(predict|stream|batch|call|run|generate|complete|ask)|(?<!user.|user)agent/i;
/** A file with none of these declares no tool and names no model. */
const DECLARES =
  /tool(?!tip|bar|chain)|input_?schema|FunctionDeclaration|\bparameters["']?\s*(:|=>)\s*[{[z]|guardOutput|Chat[A-Z]\w+\(|model\w*["']?\s*(:\s*\w+\s*)?(:|=>?|,)\s*["'`]|\b(gpt|claude|gemini)-/i;
const JS_IMPORT = /\b(?:from|import|require)\s*\(?\s*["']([^"'\n]{1,200})["']/g;
const PYTHON_IMPORT = /^[ \t]*(?:from ([\w.]+) import (\([^()]*\)|.*)|import ([\w.]+))/gm;

interface Text {
  path: string;
  text: string;
}

function specifiersIn({ path, text }: Text): string[] {
  if (!path.endsWith(".py")) return [...text.matchAll(JS_IMPORT)].map(([, written = ""]) => written);
  return [...text.matchAll(PYTHON_IMPORT)].flatMap(([, from, names = "", whole = ""]) => {
    // What is imported from a package may be a module of it.
    const modules = (names.match(/\b[a-z_]\w*/g) ?? []).map((name) => `${from?.replace(/(\w)$/, "$1.")}${name}`);
    return from ? [from, ...modules] : [whole];
  });
}

/** The sources worth analysing: those that may lead to a model or declare a tool, and those that they import. */
export function relevant<T extends Text>(sources: readonly T[], modelFunctions: readonly string[]): Set<T> {
  const own = modelFunctions.map((name) => /\w+(?=\W*$)/.exec(name)?.[0] ?? name);
  const found = new Set(
    sources.filter(({ text }) => CALLS_MODEL.test(text) || own.some((name) => text.includes(name))),
  );
  if (found.size === sources.length) return found;

  const files = new Files(sources);
  const phpFiles = new Map(
    sources.filter(({ path }) => path.endsWith(".php")).map((file) => [basename(file.path, ".php"), file]),
  );
  const imports = new Map<T, T[]>();
  const importers = new Map<T, T[]>(sources.map((source) => [source, []]));
  for (const source of sources) {
    // A PHP file is named in a `require`, or after the class that it holds.
    const used = source.path.endsWith(".php")
      ? [...new Set(source.text.match(/\b[A-Z]\w+|[\w-]+(?=\.php)/g))].flatMap((name) => phpFiles.get(name) ?? [])
      : specifiersIn(source).flatMap((written) => files.find(source, written) ?? []);
    imports.set(source, used);
    for (const file of used) importers.get(file)?.push(source);
  }
  for (const file of found) for (const importer of importers.get(file) ?? []) found.add(importer);
  for (const source of sources) if (DECLARES.test(source.text)) found.add(source);
  return new Set([...found].flatMap((file) => [file, ...(imports.get(file) ?? [])]));
}

import { posix } from "node:path";

/** A file with none of these words neither calls a model nor declares a tool. */
const MODEL_WORDS =
  /openai|anthropic|claude|gemini|genai|generative|ollama|llm|lang(chain|graph)|mistral|bedrock|groq|prism\b|crewai|pydantic_ai|mastra|failloud|\bmcp|gpt-|completion|["']ai["']|(generate|stream)(Text|Object|_?Content)|(?<!user.|user)agent|tool(?!tip|bar|kit|chain)|input_?schema|["']parameters["']|\bmessages\b|\bmodel["']?\s*(:|=)/i;
const IMPORTS = /(?:\bfrom|\bimport|\brequire(?:_once)?|\binclude(?:_once)?|^use)\b[^\n]{0,200}/gm;

interface Text {
  path: string;
  text: string;
}

/** The name by which other files would refer to a file. */
function nameOf(path: string): string {
  const { dir, name } = posix.parse(path.replaceAll("\\", "/"));
  return name === "index" || name === "__init__" ? posix.basename(dir) : name;
}

function namesUsedBy({ path, text }: Text): Set<string> {
  // PHP loads a class of the same namespace with no import.
  const classes = path.endsWith(".php") ? (text.match(/\b[A-Z]\w+/g) ?? []) : [];
  return new Set([...classes, ...(text.match(IMPORTS) ?? []).flatMap((line) => line.match(/[\w-]+/g) ?? [])]);
}

/** The sources worth analysing: those that speak of models, those that import them, and those that these import. */
export function relevant<T extends Text>(sources: readonly T[], modelFunctions: readonly string[]): Set<T> {
  const own = modelFunctions.map((name) => /\w*(?=\W*$)/.exec(name)?.[0] ?? name);
  const found = new Set(
    sources.filter(({ text }) => MODEL_WORDS.test(text) || own.some((name) => text.includes(name))),
  );
  if (found.size === 0 || found.size === sources.length) return found;
  const uses = new Map(sources.map((source) => [source, namesUsedBy(source)]));
  for (let known = 0; known < found.size; ) {
    known = found.size;
    const names = new Set([...found].map(({ path }) => nameOf(path)));
    for (const [source, used] of uses)
      if (!found.has(source) && [...used].some((name) => names.has(name))) found.add(source);
  }
  const imported = new Set([...found].flatMap((source) => [...(uses.get(source) ?? [])]));
  return new Set(sources.filter((source) => found.has(source) || imported.has(nameOf(source.path))));
}

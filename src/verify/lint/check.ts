import type { LintSettings, Problem } from "./rule.ts";
import type { Check, Found } from "./rules/found.ts";
import { RULES } from "./rules/index.ts";
import { languageOf, parse } from "./syntax/parse.ts";
import { relevant } from "./syntax/relevant.ts";
import { syntaxErrorIn, translate } from "./syntax/translate.ts";
import { TooDeep } from "./syntax/translator.ts";
import { ancestors, type Module, type Program } from "./syntax/tree.ts";

export interface Source {
  path: string;
  text: string;
}

export interface CheckedSource {
  path: string;
  problems: Problem[];
  /** Why the file could not be checked. */
  unparsed?: string;
}

/** How many files are parsed on other threads while this one translates. */
const AHEAD = 4;
const TOOLS_IN_JSON = /"(parameters|input_?schema)"\s*:\s*\{/i;
const FILE_START = { start: { line: 1, column: 1 }, end: { line: 1, column: 1 } };

/** Checks the sources as one program. The results are in the order of the sources. */
export async function checkSources(sources: readonly Source[], settings: LintSettings): Promise<CheckedSource[]> {
  const program: Program = { modules: [], settings, answers: [] };
  const wanted = relevant(sources, settings.modelFunctions);
  const results: CheckedSource[] = sources.map(({ path }) => ({ path, problems: [] }));
  const modules: (Module | undefined)[] = [];
  const pending = sources.entries();

  const read = async (): Promise<void> => {
    for (const [at, source] of pending) {
      const outcome = await moduleFrom(source, program, wanted.has(source));
      if (typeof outcome === "string") results[at] = { path: source.path, problems: [], unparsed: outcome };
      else modules[at] = outcome;
    }
  };
  await Promise.all(Array.from({ length: AHEAD }, read));
  program.modules = modules.filter((module) => module !== undefined);

  const resultOf = new Map(modules.map((module, at) => [module, results[at]] as const).filter(Boolean));
  for (const rule of RULES) {
    // A place that is found twice is reported once, as surely as it was ever found.
    const found = rule.find(program).sort((a, b) => Number(b.isUnsure ?? false) - Number(a.isUnsure ?? false));
    for (const one of new Map(found.map((each) => [each.at, each])).values()) {
      resultOf.get(one.at.module)?.problems.push(problemOf(rule, one));
    }
  }
  for (const { problems } of results)
    problems.sort((a, b) => a.start.line - b.start.line || a.start.column - b.start.column);
  return results;
}

/** A string says why the file could not be read. A file that has nothing to do with models is only parsed. */
async function moduleFrom(
  { path, text }: Source,
  program: Program,
  isWanted: boolean,
): Promise<Module | string | undefined> {
  const written = languageOf(path);
  if (!written || (written === "json" && !TOOLS_IN_JSON.test(text))) return undefined;
  const language = written === "json" ? "JavaScript" : written;
  const root = await parse(language, text);
  const line = syntaxErrorIn(root);
  if (line !== undefined) return `a syntax error on line ${line}`;
  try {
    return isWanted ? translate(program, path, language, root) : undefined;
  } catch (error) {
    if (error instanceof TooDeep) return "code that is nested too deeply";
    throw error;
  }
}

function problemOf(rule: Check, { at, message, isUnsure }: Found): Problem {
  const span = at.span ?? ancestors(at).find((above) => above.span)?.span ?? FILE_START;
  return { rule: rule.id, severity: isUnsure ? "warning" : rule.severity, message, ...span };
}

import { addTo } from "../../core/index.ts";
import type { LintSettings, Position, Problem } from "./rule.ts";
import type { Check, Found } from "./rules/found.ts";
import { RULES } from "./rules/index.ts";
import { positionsIn } from "./span.ts";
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
export const TOOLS_IN_JSON = /"(?:parameters|input_?schema)"\s*:\s*\{/i;

/** Checks the sources as one program. The results are in the order of the sources. */
export async function checkSources(sources: readonly Source[], settings: LintSettings): Promise<CheckedSource[]> {
  const program: Program = { modules: [], settings, answers: [] };
  const wanted = relevant(sources, settings.modelFunctions);
  const reasons: (string | undefined)[] = [];
  const modules: (Module | undefined)[] = [];
  const pending = sources.entries();

  const read = async (): Promise<void> => {
    for (const [at, source] of pending) {
      const outcome = await moduleFrom(source, program, wanted.has(source));
      if (typeof outcome === "string") reasons[at] = outcome;
      else modules[at] = outcome;
    }
  };
  await Promise.all(Array.from({ length: AHEAD }, read));
  program.modules = modules.filter((module) => module !== undefined);

  const foundIn = new Map<Module | undefined, [Check, Found][]>();
  for (const rule of RULES) {
    // A place that is found twice is reported once, as surely as it was ever found.
    const found = rule.find(program).sort((a, b) => Number(b.isUnsure ?? false) - Number(a.isUnsure ?? false));
    for (const one of new Map(found.map((each) => [each.at, each])).values()) {
      addTo(foundIn, one.at.module, [rule, one]);
    }
  }
  return sources.map(({ path, text }, at) => {
    const unparsed = reasons[at];
    const found = foundIn.get(modules[at]);
    if (!found) return { path, problems: [], ...(unparsed && { unparsed }) };
    const positionAt = positionsIn(text);
    const problems = found.map(([rule, one]) => problemOf(rule, one, positionAt));
    return { path, problems: problems.sort((a, b) => a.start.line - b.start.line || a.start.column - b.start.column) };
  });
}

/** A string says why the file could not be read. A file that has nothing to do with models is only parsed. */
async function moduleFrom(source: Source, program: Program, isWanted: boolean): Promise<Module | string | undefined> {
  const { path, text } = source;
  const written = languageOf(path);
  if (!written || (written === "json" && !TOOLS_IN_JSON.test(text))) return undefined;
  const language = written === "json" ? "JavaScript" : written;
  const root = await parse(language, text);
  const line = syntaxErrorIn(root);
  if (line !== undefined) return `a syntax error on line ${line}`;
  try {
    return isWanted ? translate(program, source, language, root) : undefined;
  } catch (error) {
    if (error instanceof TooDeep) return "code that is nested too deeply";
    throw error;
  }
}

function problemOf(rule: Check, { at, message, isUnsure }: Found, positionAt: (offset: number) => Position): Problem {
  const { start, end } = [at, ...ancestors(at)].find((node) => node.end > 0) ?? at;
  const span = { start: positionAt(start), end: positionAt(end) };
  return { rule: rule.id, severity: isUnsure ? "warning" : rule.severity, message, ...span };
}

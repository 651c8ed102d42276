import { addTo } from "../../core/index.ts";
import { hasModelCalls } from "./facts/models.ts";
import { hasTools } from "./facts/tools.ts";
import { byPosition, FILE_START, type LintSettings, type Problem } from "./rule.ts";
import type { CodeRule, Match } from "./rules/code-rule.ts";
import { RULES } from "./rules/index.ts";
import { parseWhole } from "./syntax/errors.ts";
import { languageOf } from "./syntax/parse.ts";
import { translate } from "./syntax/translate.ts";
import { TooDeep } from "./syntax/translator.ts";
import { ancestors, type Module, type Program } from "./syntax/tree.ts";

export interface Source {
  path: string;
  text: string;
}

interface CheckedSource {
  path: string;
  problems: Problem[];
  /** Why the file could not be checked. */
  unparsed?: string;
}

interface Checked {
  files: CheckedSource[];
  /** There are model calls, and nothing that is known to be a tool. */
  lacksTools: boolean;
}

/** How many files are parsed on other threads while this one translates. */
const AHEAD = 4;
/** A rule that only warns has no lower level for its doubts, so it says them. */
export const UNSURE = "It may be harmless here.";
export const TOOLS_IN_JSON = /"(?:parameters|input_?schema)"\s*:\s*\{/i;

/** Checks the sources as one program. The files are in the order of the sources. */
export async function checkSources(sources: readonly Source[], settings: LintSettings): Promise<Checked> {
  const program: Program = { modules: [], settings };
  const parsed: (Module | string | undefined)[] = [];
  const pending = sources.entries();
  const read = async (): Promise<void> => {
    for (const [at, source] of pending) parsed[at] = await moduleFrom(source, program);
  };
  await Promise.all(Array.from({ length: AHEAD }, read));
  program.modules = parsed.filter((module) => typeof module === "object");

  const problems = new Map<Module, Problem[]>();
  for (const rule of RULES) {
    // A node that is found twice is reported once. The last match wins, so the sure ones go last.
    const found = rule.find(program).sort((a, b) => Number(b.isUnsure ?? false) - Number(a.isUnsure ?? false));
    for (const match of new Map(found.map((each) => [each.at, each])).values()) {
      addTo(problems, match.at.module, problemOf(rule, match));
    }
  }
  const files = sources.map(({ path }, at) => {
    const module = parsed[at];
    if (typeof module === "string") return { path, problems: [], unparsed: module };
    return { path, problems: (module && problems.get(module)?.sort(byPosition)) ?? [] };
  });
  return { files, lacksTools: hasModelCalls(program) && !hasTools(program) };
}

/** A string says why the file could not be parsed. */
async function moduleFrom({ path, text }: Source, program: Program): Promise<Module | string | undefined> {
  const written = languageOf(path);
  if (!written || (written === "json" && !TOOLS_IN_JSON.test(text))) return undefined;
  const language = written === "json" ? "JavaScript" : written;
  const root = await parseWhole(language, text);
  if (typeof root === "number") return `a syntax error on line ${root}`;
  try {
    return translate(program, path, language, root);
  } catch (error) {
    if (error instanceof TooDeep) return "code that is nested too deeply";
    throw error;
  }
}

function problemOf(rule: CodeRule, { at, message, isUnsure }: Match): Problem {
  const span = [at, ...ancestors(at)].find((node) => node.span)?.span ?? FILE_START;
  const words = isUnsure && rule.severity === "warning" ? `${message} ${UNSURE}` : message;
  return { rule: rule.id, severity: isUnsure ? "warning" : rule.severity, message: words, ...span };
}

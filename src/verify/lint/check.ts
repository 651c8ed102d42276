import type { LintSettings, Problem } from "./rule.ts";
import { languageOf, parse } from "./syntax/parse.ts";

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

/** Checks the sources as one program. The results are in the order of the sources. */
export async function checkSources(sources: readonly Source[], _settings: LintSettings): Promise<CheckedSource[]> {
  return Promise.all(
    sources.map(async ({ path, text }) => {
      const language = languageOf(path);
      if (!language || language === "json") return { path, problems: [] };
      const error = (await parse(language, text)).find({ rule: { kind: "ERROR" } });
      return {
        path,
        problems: [],
        ...(error && { unparsed: `a syntax error on line ${error.range().start.line + 1}` }),
      };
    }),
  );
}

import type { NapiConfig } from "@ast-grep/napi";
import type { Source } from "./check.ts";
import { FILE_START, type Problem } from "./rule.ts";
import { type Language, languageOf, parse, spanOf } from "./syntax/parse.ts";

/** A user's own rule: a pattern that the chosen files must not hold, or that each of them must. */
export interface Invariant {
  id: string;
  isRequired: boolean;
  matchers: Map<Language, NapiConfig>;
  chooses: (path: string) => boolean;
  message: string;
}

export async function invariantProblems({ path, text }: Source, invariants: Invariant[]): Promise<Problem[]> {
  const language = languageOf(path);
  const applying = invariants.filter((invariant) => appliesTo(path, invariant));
  if (!language || language === "json" || applying.length === 0) return [];
  const root = await parse(language, text);
  return applying.flatMap(({ id, isRequired, matchers, message }) => {
    const matches = root.findAll(matchers.get(language) as NapiConfig);
    const missing = matches.length === 0 ? [FILE_START] : [];
    const spans = isRequired ? missing : matches.map(spanOf);
    return spans.map((span) => ({ rule: id, severity: "error", message, ...span }));
  });
}

/** An invariant that chooses no file cannot fail. */
export function whyUnused(invariants: Invariant[], sources: Source[]): string | undefined {
  const idle = invariants.filter((invariant) => !sources.some(({ path }) => appliesTo(path, invariant)));
  if (idle.length === 0) return undefined;
  return `No file was checked for ${idle.map(({ id }) => id).join(", ")}. Check \`files\` and \`language\` in the config.`;
}

function appliesTo(path: string, { matchers, chooses }: Invariant): boolean {
  return matchers.has(languageOf(path) as Language) && chooses(path);
}

import { expect, it } from "vitest";
import { checkSources, UNSURE } from "../../src/commands/lint/check.ts";
import type { LintSettings } from "../../src/commands/lint/rule.ts";

/**
 * Each case is named `title.extension`, or is several files by their paths. The rule must report exactly the lines
 * that end in a comment saying `error`, `warning` or, for a warning that states a doubt, `unsure`.
 * In JavaScript, ´ stands for a backtick and #{ opens a hole.
 */
export function lintCases(
  rule: string,
  cases: Record<string, string | Record<string, string>>,
  settings: Partial<LintSettings> = {},
) {
  it.each(Object.entries(cases))("%s", async (title, files) => {
    const sources = Object.entries(
      typeof files === "string" ? { [`app.${title.split(".").at(-1)}`]: files } : files,
    ).map(([path, text]) => ({ path, text: dedent(text).replaceAll("#{", "${").replaceAll("´", "`") }));
    const marked = sources.flatMap(({ path, text }) =>
      text.split("\n").flatMap((line, at) => {
        const severity = /(?:#|\/\/) (error|warning|unsure)$/.exec(line)?.[1];
        return severity ? [`${path}:${at + 1} ${severity}`] : [];
      }),
    );
    const checked = await checkSources(sources, { aliases: [], modelFunctions: [], ...settings });
    const found = checked.files.flatMap(({ path, problems, unparsed }) =>
      unparsed
        ? [unparsed]
        : problems
            .filter((one) => one.rule === rule)
            .map(
              ({ start, severity, message }) =>
                `${path}:${start.line} ${message.endsWith(UNSURE) ? "unsure" : severity}`,
            ),
    );
    expect(found).toEqual(marked);
  });
}

function dedent(text: string) {
  const indent = /^\n( *)/.exec(text)?.[1].length ?? 0;
  return text.replace(/^\n/, "").replace(new RegExp(`^ {${indent}}`, "gm"), "");
}

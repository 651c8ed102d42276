import type { Source } from "./check.ts";
import type { LintRule, Problem, Span } from "./rule.ts";
import { languageOf, parse, spanOf } from "./syntax/parse.ts";

const MARK = "failloud-ignore";
const FORM = `${MARK} RULE: reason`;
// It may follow another tool's directive in the same comment, as is usual in Python.
const DIRECTIVE = new RegExp(String.raw`(?:^[\s/*]*|(?:#|//) ?)${MARK}(-file)?(.*)`, "s");
const RULES_AND_REASON = /^\s+([\w-]+(?:\s*,\s*[\w-]+)*)\s*(?:(?::|\s--)(.*))?$/s;

const BAD: LintRule = {
  id: "bad-suppression",
  severity: "error",
  description: "A suppression names no rule, names an unknown one, or gives no reason.",
  why: "The next reader cannot tell a decision from a shortcut, so such a comment suppresses nothing.",
  fix: `Write it as "${FORM}".`,
};

const UNUSED: LintRule = {
  id: "unused-suppression",
  severity: "warning",
  description: "A suppression has nothing to suppress.",
  why: "It would hide a later mistake in that place, for a reason that was about other code.",
  fix: "Remove it, or move it to the line of the finding or just above that line.",
};

export const SUPPRESSION_RULES = [BAD, UNUSED];

interface Comment extends Span {
  text: string;
}

interface Suppressed {
  /** The problems that no comment suppresses. */
  left: Problem[];
  bad: Problem[];
  unused: Problem[];
}

export async function suppress(source: Source, problems: Problem[], knownRules: string[]): Promise<Suppressed> {
  const comments = await commentsIn(source);
  const code = comments.length > 0 ? linesWithout(comments, source.text) : [];
  const result: Suppressed = { left: problems, bad: [], unused: [] };
  for (const { text, start, end } of comments) {
    const [, wholeFile, rest] = DIRECTIVE.exec(text.replace(/\*\/$/, "")) ?? [];
    if (rest === undefined) continue;
    const [, list, reason = ""] = RULES_AND_REASON.exec(rest) ?? [];
    const rules = list?.split(/\s*,\s*/) ?? [];
    const mistake = mistakeIn(rules, reason, knownRules);
    if (mistake) {
      result.bad.push({ rule: BAD.id, severity: BAD.severity, message: mistake, start, end });
      continue;
    }
    const line = nextLineOfCode(code, start.line);
    for (const rule of rules) {
      const covers = (problem: Problem): boolean =>
        problem.rule === rule && (!!wholeFile || problem.start.line === line);
      result.left = result.left.filter((problem) => !covers(problem));
      if (problems.some(covers)) continue;
      const message = `There is no ${rule} finding ${wholeFile ? "in this file" : `on line ${line}`} to suppress.`;
      result.unused.push({ rule: UNUSED.id, severity: UNUSED.severity, message, start, end });
    }
  }
  return result;
}

function mistakeIn(rules: string[], reason: string, knownRules: string[]): string | undefined {
  if (rules.length === 0) return `This suppression is not of the form "${FORM}".`;
  const unknown = rules.find((rule) => !knownRules.includes(rule));
  if (unknown) return `There is no rule ${unknown}. Use one of: ${knownRules.join(", ")}.`;
  return /[\p{L}\p{N}]/u.test(reason) ? undefined : "This suppression gives no reason. Add one after a colon.";
}

async function commentsIn({ path, text }: Source): Promise<Comment[]> {
  const language = languageOf(path);
  if (!language || language === "json" || !text.includes(MARK)) return [];
  const nodes = (await parse(language, text)).findAll({ rule: { kind: "comment" } });
  return nodes.map((node) => ({ text: node.text(), ...spanOf(node) }));
}

function linesWithout(comments: Comment[], text: string): string[] {
  const lines = text.split("\n");
  for (const { start, end } of comments.toReversed()) {
    for (let line = start.line; line <= end.line; line++) {
      const old = lines[line - 1] ?? "";
      const before = line === start.line ? old.slice(0, start.column - 1) : "";
      lines[line - 1] = before + (line === end.line ? old.slice(end.column - 1) : "");
    }
  }
  return lines;
}

/** `from` itself, if it holds code. What only wraps a comment, as in JSX and in PHP templates, is not code. */
function nextLineOfCode(code: string[], from: number): number {
  let line = from;
  while (line < code.length && /^(?:\{\s*\}|<\?php\s*(?:\?>)?)?$/.test(code[line - 1]?.trim() ?? "")) line++;
  return line;
}

import {
  buildReport,
  type Finding,
  type Item,
  judgedItem,
  type Report,
  type Severity,
  withGap,
} from "../../core/index.ts";
import type { Region } from "../../report/index.ts";
import type { Baseline } from "./baseline.ts";
import { checkSources, type Source } from "./check.ts";
import { type Invariant, invariantProblems, whyUnused } from "./invariants.ts";
import { byPosition, type LintRule, type LintSettings, type Problem } from "./rule.ts";
import { RULES } from "./rules/index.ts";
import type { Sources } from "./sources.ts";
import { SUPPRESSION_RULES, suppress } from "./suppressions.ts";

export const BUILT_IN_RULES: readonly LintRule[] = [...RULES, ...SUPPRESSION_RULES];

export interface LintConfig extends LintSettings {
  levels: Record<string, Severity | "off">;
  /** In the language of `.gitignore`, from the working folder. */
  ignore: string[];
  invariants: Invariant[];
}

export const DEFAULT_CONFIG: LintConfig = { aliases: [], modelFunctions: [], levels: {}, ignore: [], invariants: [] };

type LintFinding = Finding & Region;

export interface LintItem extends Item {
  findings: LintFinding[];
}

export interface LintReport extends Report<LintItem> {
  /** The built-in rules that have findings. */
  rules: Record<string, { summary: string; why: string; fix: string }>;
  /** How many findings were left out because of a comment, and because of the baseline. */
  suppressed: number;
  baselined: number;
}

export async function lint(found: Sources, config: LintConfig, baseline?: Baseline): Promise<LintReport> {
  const ids = [...BUILT_IN_RULES, ...config.invariants].map(({ id }) => id);
  const { files, lacksTools } = await checkSources(found.sources, config);
  const items = found.unread.map(({ path, reason }) => itemOf(path, [], reason));
  let suppressed = 0;
  let baselined = 0;

  for (const [index, { problems, unparsed }] of files.entries()) {
    const source = found.sources[index] as Source;
    const all = [...problems, ...(await invariantProblems(source, config.invariants))];
    const comments = await suppress(source, all, ids);
    // In a file that did not parse the rules found nothing, so every suppression would look unused.
    const standing = atLevels([...comments.left, ...comments.bad, ...(unparsed ? [] : comments.unused)], config);
    const fresh = baseline?.sift(source, standing, !unparsed) ?? standing;
    suppressed += all.length - comments.left.length;
    baselined += standing.length - fresh.length;
    const reason = unparsed && `It could not be checked: ${unparsed}. Mend it, or add it to \`lint.ignore\`.`;
    items.push(itemOf(source.path, fresh, reason));
  }

  const fired = new Set(items.flatMap(({ findings }) => findings.map(({ rule }) => rule)));
  const rules = Object.fromEntries(
    BUILT_IN_RULES.filter(({ id }) => fired.has(id)).map(({ id, description, why, fix }) => [
      id,
      { summary: description, why, fix },
    ]),
  );
  const report = { ...buildReport("lint", items), rules, suppressed, baselined };
  const gaps = [whyIncomplete(found, config), lacksTools && found.hasFolder && whyNoTools(config)];
  return gaps.reduce((whole, gap) => (gap ? withGap(whole, gap) : whole), report);
}

function whyNoTools({ toolFunctions }: LintConfig): string | undefined {
  if (toolFunctions?.length === 0) return undefined;
  const fix = toolFunctions
    ? "No function has a name that `lint.toolFunctions` gives."
    : "Name their functions in `lint.toolFunctions`, or set it to [] if there are none.";
  return `Model calls were found, but no tool, so the rules for tools checked nothing. ${fix}`;
}

function whyIncomplete({ sources, isWholeProject }: Sources, { invariants, levels }: LintConfig): string | undefined {
  if (sources.length === 0) {
    return "No TypeScript, JavaScript, Python or PHP file was checked. Check the paths, .gitignore and `lint.ignore`.";
  }
  const active = invariants.filter(({ id }) => levels[id] !== "off");
  return isWholeProject ? whyUnused(active, sources) : undefined;
}

/** The problems at the levels that the config sets, in the order of the file. */
function atLevels(problems: Problem[], { levels }: LintConfig): Problem[] {
  return problems
    .flatMap((problem) => {
      const severity = Object.hasOwn(levels, problem.rule) ? levels[problem.rule] : problem.severity;
      return severity === "warning" || severity === "error" ? { ...problem, severity } : [];
    })
    .sort(byPosition);
}

function itemOf(path: string, problems: Problem[], unjudged: string | undefined): LintItem {
  const findings = problems.map(({ rule, severity, message, start, end }) => {
    return { rule, severity, message, ...start, endLine: end.line, endColumn: end.column };
  });
  return { ...judgedItem(path, findings, unjudged), findings };
}

import { countVerdicts, isError, plural } from "../../core/index.ts";
import {
  type Case,
  dim,
  paragraph,
  present,
  RuleCounts,
  type Section,
  strong,
  toned,
  totalsText,
  type View,
} from "../../report/index.ts";
import type { Source } from "./check.ts";
import type { LintItem, LintReport } from "./lint.ts";

/** The report holds no source code, so the frames come from `sources`. */
export function lintView({ items, rules, suppressed, baselined, reason }: LintReport, sources: Source[]): View {
  const texts = new Map(sources.map(({ path, text }) => [path, text]));
  const findings = items.flatMap((item) => item.findings);
  const errors = findings.filter(isError).length;
  const counts = present([
    plural(errors, "error"),
    plural(findings.length - errors, "warning"),
    suppressed > 0 && `${suppressed} suppressed`,
    baselined > 0 && `${baselined} in the baseline`,
  ]);
  return {
    headline: {
      text: [totalsText(countVerdicts(items), "file"), " ", dim(`(${counts.join(", ")})`)],
      notes: [reason],
      rules: new RuleCounts().add(items).list(),
    },
    sections: items.flatMap((item) => fileSections(item, texts.get(item.id) ?? "", rules)),
    cases: items.map((item): Case => {
      const findings = item.findings.map((finding) => ({ ...finding, region: finding, help: rules[finding.rule] }));
      return { ...item, file: item.id, findings };
    }),
  };
}

function fileSections({ id, findings, reason }: LintItem, text: string, rules: LintReport["rules"]): Section[] {
  const lines = findings.length > 0 ? text.split("\n") : [];
  return present<Section>([
    reason && { heading: [strong(id), " ", toned("inconclusive", "inconclusive")], blocks: [paragraph(reason)] },
    ...findings.map((finding): Section => {
      const { rule, severity, message, line, column } = finding;
      const { why, fix } = rules[rule] ?? {};
      return {
        heading: [strong(`${id}:${line}:${column}`), " ", toned(severity, severity), " ", strong(rule)],
        blocks: [
          paragraph(message),
          { kind: "frame", region: finding, severity, lines },
          why && paragraph(toned("hint", "Why:"), " ", why),
          fix && paragraph(toned("hint", "Fix:"), " ", fix),
        ],
      };
    }),
  ]);
}

import { pathFrom } from "../../core/index.ts";
import type { FlagFormat } from "../format.ts";
import { printable } from "../style.ts";
import type { Case } from "../view.ts";
import { terminal } from "./terminal.ts";

const INCONCLUSIVE = "failloud: inconclusive";
const SKIPPED = "failloud: skipped";

/** GitHub Actions' workflow commands, one on each line, and then the headline. */
export const github: FlagFormat = {
  flag: "github",
  help: "print the findings as GitHub Actions annotations",
  to: "stdout",
  commands: ["drill", "lint", "test"],
  render: ({ report, view, paint }) =>
    [
      ...(view.cases ?? report.items).flatMap(annotationsOf),
      ...(view.skipped ?? []).map(({ id, reason }) => command("notice", { title: SKIPPED }, `${id}: ${reason}`)),
      ...(report.reason ? [command("error", { title: INCONCLUSIVE }, report.reason)] : []),
      terminal.render({ report, view: { ...view, sections: [] }, paint }),
    ].join("\n"),
};

/** The folder that paths start from, for GitHub. */
export function checkoutFolder(): string {
  return process.env.GITHUB_WORKSPACE || process.cwd();
}

function annotationsOf({ id, file: path, findings, reason }: Case): string[] {
  const file = path && { file: pathFrom(checkoutFolder(), path) };
  return [
    ...(reason ? [command("error", { title: INCONCLUSIVE, ...file }, `${id}: ${reason}`)] : []),
    ...findings.map(({ rule, severity, message, region, help }) => {
      const lines = region && { line: region.line, endLine: region.endLine };
      // GitHub takes columns only within one line.
      const columns = region && region.line === region.endLine && { col: region.column, endColumn: region.endColumn };
      const place = region ? `${id}:${region.line}:${region.column}` : id;
      const properties = { title: `failloud: ${rule}`, ...file, ...lines, ...columns };
      return command(severity, properties, `${place}: ${message} ${help?.fix ?? ""}`);
    }),
  ];
}

function command(name: string, properties: Record<string, string | number>, message: string): string {
  const pairs = Object.entries(properties).map(
    ([key, value]) => `${key}=${String(value).replace(/[%:,\p{Cc}]/gu, encodeURIComponent)}`,
  );
  return `::${name} ${pairs.join(",")}::${printable(message).trim().replaceAll("%", "%25")}`;
}

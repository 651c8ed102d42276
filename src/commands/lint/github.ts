import { printable } from "../../report/index.ts";
import type { LintReport } from "./lint.ts";
import { pathFrom } from "./walk.ts";

/** GitHub Actions' workflow commands, one on each line. `root` is the checkout, which their paths start from. */
export function renderAnnotations({ items, rules, reason }: LintReport, root: string): string[] {
  const annotations = items.flatMap(({ id, findings, reason }) => {
    const file = pathFrom(root, id);
    return [
      ...(reason ? [command("error", { title: "failloud: inconclusive", file }, `${id}: ${reason}`)] : []),
      ...findings.map(({ rule, severity, message, line, column, endLine, endColumn }) => {
        // GitHub takes columns only within one line.
        const columns = line === endLine && { col: column, endColumn };
        const text = `${id}:${line}:${column}: ${message} ${rules[rule]?.fix ?? ""}`;
        return command(severity, { title: `failloud: ${rule}`, file, line, endLine, ...columns }, text);
      }),
    ];
  });
  return reason ? [...annotations, command("error", { title: "failloud: inconclusive" }, reason)] : annotations;
}

function command(name: string, properties: Record<string, string | number>, message: string): string {
  const pairs = Object.entries(properties).map(
    ([key, value]) => `${key}=${String(value).replace(/[%:,\p{Cc}]/gu, encodeURIComponent)}`,
  );
  return `::${name} ${pairs.join(",")}::${printable(message).trim().replaceAll("%", "%25")}`;
}

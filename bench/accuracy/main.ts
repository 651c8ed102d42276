import { parseArgs } from "node:util";
import { messageOf, UsageError } from "../../src/core/errors.ts";
import { EXIT_STATUS } from "../../src/core/report.ts";
import { wilson } from "../../src/core/statistics.ts";
import { measureAnswers } from "./answers.ts";
import { measureExchanges } from "./exchanges.ts";
import { measureGrounding } from "./grounding.ts";
import type { Measure } from "./measure.ts";
import { measureToolFailure } from "./tool-failure.ts";
import { measureTranscripts } from "./transcripts.ts";

const MEASURERS = [measureAnswers, measureExchanges, measureToolFailure, measureTranscripts, measureGrounding];
const USAGE = "Usage: npm run accuracy -- DIR [--rows]";

function readArguments(): { dir: string; listRows: boolean } {
  try {
    const { positionals, values } = parseArgs({ allowPositionals: true, options: { rows: { type: "boolean" } } });
    const [dir, ...extra] = positionals;
    if (!dir || extra.length > 0) throw new Error("Name one folder, the one that holds the data sets.");
    return { dir, listRows: values.rows === true };
  } catch (cause) {
    throw new UsageError(`${messageOf(cause)}\n${USAGE}`, { cause });
  }
}

/** A target with no rows behind it is missed: nothing was shown. */
function misses({ count, total, target }: Measure): boolean {
  if (!target) return false;
  return total === 0 || ("atLeast" in target ? count / total < target.atLeast : count / total > target.atMost);
}

function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}

function tableRow(measure: Measure): string {
  const { source, what, count, total, target } = measure;
  const { low, high } = wilson(count, total);
  const share = total === 0 ? ["no rows", ""] : [percent(count / total), `${percent(low)} to ${percent(high)}`];
  const goal =
    target && ("atLeast" in target ? `at least ${percent(target.atLeast)}` : `at most ${percent(target.atMost)}`);
  const outcome = goal ? `${goal}: ${misses(measure) ? "**missed**" : "met"}` : "";
  return `| ${[source, what, `${count} of ${total}`, ...share, outcome].join(" | ")} |`;
}

function section(data: string, measures: Measure[], listRows: boolean): string {
  const head = ["| Source | Measure | Count | Share | 95% interval | Target |", "|---|---|---|---|---|---|"];
  const disagreements = measures.flatMap(({ source, what, rows = [] }) =>
    listRows && rows.length > 0 ? [`Disagreements in ${source}, ${what}: ${rows.join(", ")}`] : [],
  );
  return [`## ${data}`, [...head, ...measures.map(tableRow)].join("\n"), ...disagreements].join("\n\n");
}

async function main(): Promise<number> {
  const { dir, listRows } = readArguments();
  const measures: Measure[] = [];
  for (const measure of MEASURERS) measures.push(...(await measure(dir)));
  for (const data of new Set(measures.map((measure) => measure.data))) {
    const ofData = measures.filter((measure) => measure.data === data);
    console.log(`${section(data, ofData, listRows)}\n`);
  }
  const targets = measures.filter(({ target }) => target);
  const missed = targets.filter(misses).length;
  console.log(`Targets met: ${targets.length - missed} of ${targets.length}.`);
  return missed > 0 ? EXIT_STATUS.fail : EXIT_STATUS.pass;
}

try {
  process.exitCode = await main();
} catch (error) {
  if (!(error instanceof UsageError)) throw error;
  console.error(error.message);
  process.exitCode = EXIT_STATUS.usage;
}

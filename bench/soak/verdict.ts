import { median } from "../measure.ts";
import { GOOD_ENDINGS } from "./endings.ts";
import { CLIENTS, PIPELINED, type Sample, type Soaked } from "./soak.ts";

/** In a shorter run the memos are still filling in the second quarter. */
export const FEWEST_FOR_FLATNESS = 100_000;
const MOST_GROWTH = 1.1;
/** Each client's own, one to each upstream for each of its calls, and the process's other descriptors. */
const MOST_SOCKETS = CLIENTS * (1 + 2 * PIPELINED) + 50;

/** The median of each quarter of the run. */
export function quarters(samples: Sample[], field: keyof Sample): number[] {
  return [0, 1, 2, 3].map((quarter) => {
    const part = samples.slice((quarter * samples.length) / 4, ((quarter + 1) * samples.length) / 4);
    return median(part.map((sample) => sample[field]));
  });
}

export function problemsOf({ requests, endings, samples, ledger }: Soaked): string[] {
  const problems = [...endings]
    .filter(([ending]) => !GOOD_ENDINGS.some((good) => good === ending))
    .map(([ending, { count, example }]) => `${ending}: ${count}, such as ${example}`);
  if ((endings.get("intact reply")?.count ?? 0) < requests / 2) problems.push("replies: fewer than half were intact");
  if (ledger.calls !== requests || ledger.tokens !== requests) {
    problems.push(`ledger: ${ledger.calls} calls with ${ledger.tokens} tokens, for ${requests} requests`);
  }
  const most = Math.max(...samples.map(({ sockets }) => sockets));
  if (most > MOST_SOCKETS) problems.push(`sockets: ${most} were open, and the load explains ${MOST_SOCKETS}`);
  if (requests < FEWEST_FOR_FLATNESS) return problems;

  for (const field of ["megabytes", "sockets"] as const) {
    const [, second = 0, , last = 0] = quarters(samples, field);
    if (last > second * MOST_GROWTH) problems.push(`${field}: grew from ${Math.round(second)} to ${Math.round(last)}`);
  }
  return problems;
}

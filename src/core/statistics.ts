export interface Interval {
  low: number;
  high: number;
}

export interface Counts {
  count: number;
  total: number;
}

/** A share never goes without its sample size. */
export interface Rate extends Counts {
  interval: Interval;
}

const Z_95 = 1.959963984540054;

/** The 95% Wilson interval for `count` of `total`. Unlike the normal one, it holds for small samples and for 0. */
export function wilson(count: number, total: number): Interval {
  if (total === 0) return { low: 0, high: 1 };
  const z2 = Z_95 ** 2;
  const centre = (count + z2 / 2) / (total + z2);
  const margin = (Z_95 * Math.sqrt((count * (total - count)) / total + z2 / 4)) / (total + z2);
  return { low: count === 0 ? 0 : centre - margin, high: count === total ? 1 : centre + margin };
}

export function rateOf(count: number, total: number): Rate {
  return { count, total, interval: wilson(count, total) };
}

/** The chance that `k` trials in a row pass. Drawing without replacement avoids the upward bias of `share ** k`. */
export function passK({ count, total }: Counts, k: number): number {
  let chance = 1;
  for (let drawn = 0; drawn < k; drawn++) chance *= Math.max(0, count - drawn) / (total - drawn);
  return chance;
}

/** The two-sided p-value of Fisher's exact test, which keeps its level however small the samples are. */
export function fisher(a: Counts, b: Counts): number {
  const sum = a.count + b.count;
  const [least, most] = [Math.max(0, sum - b.total), Math.min(sum, a.total)];
  // The weight of each way to split the sum, in logarithms because the weights overflow.
  const logs = [0];
  for (let x = least, log = 0; x < most; x++) {
    log += Math.log(((a.total - x) * (sum - x)) / ((x + 1) * (b.total - sum + x + 1)));
    logs.push(log);
  }
  const peak = logs.reduce((x, y) => Math.max(x, y));
  const weigh = (some: number[]): number => some.reduce((total, log) => total + Math.exp(log - peak), 0);
  // Rounding must not break a tie.
  const seen = (logs[a.count - least] ?? 0) + 1e-7;
  return weigh(logs.filter((log) => log <= seen)) / weigh(logs);
}

/** Holm's adjustment: if all results below a level are believed, the chance of any false one stays below that level. */
export function holm(pValues: number[]): number[] {
  const adjusted = [...pValues];
  let floor = 0;
  for (const [rank, [index, p]] of [...pValues.entries()].sort((a, b) => a[1] - b[1]).entries()) {
    floor = Math.max(floor, Math.min(1, p * (pValues.length - rank)));
    adjusted[index] = floor;
  }
  return adjusted;
}

/** Roughly how many trials on each side tell two different shares apart at `level`, four times in five. */
export function trialsToTell(a: number, b: number, level: number): number {
  const expected = (share: number, total: number): Counts => ({ count: Math.round(share * total), total });
  let total = 4;
  while (fisher(expected(a, total), expected(b, total)) > level) total = Math.ceil(total * 1.15);
  // That many succeed half of the time.
  return Number((2 * total).toPrecision(2));
}

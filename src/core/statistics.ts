export interface Interval {
  low: number;
  high: number;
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

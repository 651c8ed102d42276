export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
export const rounded = (value: number): number => Number(value.toPrecision(3));

/** Prints a figure beside its target. A miss makes the exit status 1. */
export function check(what: string, value: number, most: number): void {
  console.log(`${value <= most ? "met   " : "MISSED"} ${what}: ${rounded(value)}, target at most ${rounded(most)}`);
  if (!(value <= most)) process.exitCode = 1;
}

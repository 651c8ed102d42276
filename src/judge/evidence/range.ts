/** The values from `low` to `high`, both included. */
export class Range {
  readonly low: number;
  readonly high: number;
  /** The significant digits with which every value in it starts: "48" for 4,810 to 4,890. There may be none. */
  readonly digits: string;

  constructor(low: number, high: number) {
    this.low = low;
    this.high = high;
    // The margin allows for the error in a product such as 4.1 * 1e6.
    this.digits = low > 0 ? sharedDigits(low * (1 - 1e-12), high * (1 + 1e-12)) : "";
  }

  includes(value: number): boolean {
    return value >= this.low && value <= this.high;
  }

  includesAnyOf(ascending: Float64Array): boolean {
    let first = 0;
    let last = ascending.length;
    while (first < last) {
      const middle = (first + last) >>> 1;
      if ((ascending[middle] ?? 0) < this.low) first = middle + 1;
      else last = middle;
    }
    return (ascending[first] ?? Number.POSITIVE_INFINITY) <= this.high;
  }
}

/** Zeros at the end are left out, as "4.8k" leaves them out. */
function sharedDigits(low: number, high: number): string {
  const [from = "", power] = low.toExponential().split("e");
  const [to = "", highPower] = high.toExponential().split("e");
  if (power === undefined || power !== highPower) return "";
  let length = 0;
  while (length < from.length && from[length] === to[length]) length++;
  return from.slice(0, length).replace(/\.|0+$/g, "");
}

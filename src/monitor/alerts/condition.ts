import type { Problem } from "./state.ts";

/** A kind of trouble to look for. */
export interface Condition {
  /** Unique, and the same after a restart. With a colon it begins the id of each of its alerts. */
  name: string;
  /** All that is wrong now: a problem that is left out has recovered. `isFiring` takes the id of one of its own. */
  check(now: number, isFiring: (id: string) => boolean): Promise<Problem[]> | Problem[];
}

/** Such as "in the last 15 minutes". */
export function inTheLast(seconds: number): string {
  const [size, unit] = seconds % 3600 === 0 ? [3600, "hour"] : seconds % 60 === 0 ? [60, "minute"] : [1, "second"];
  return `in the last ${seconds === size ? unit : `${seconds / size} ${unit}s`}`;
}

import type { Interval } from "../core/index.ts";

/** Only all is 100%, and only none is 0%. */
export function percent(share: number): number {
  return share === 0 || share === 1 ? share * 100 : Math.min(99, Math.max(1, Math.round(share * 100)));
}

export function intervalText({ low, high }: Interval): string {
  return `${percent(low)}–${percent(high)}%`;
}

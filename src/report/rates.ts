import type { Interval } from "../core/index.ts";
import { type Markup, markup } from "./markup.ts";

/** Only all is 100%, and only none is 0%. */
export function percent(share: number): number {
  return share === 0 || share === 1 ? share * 100 : Math.min(99, Math.max(1, Math.round(share * 100)));
}

export function intervalText({ low, high }: Interval): string {
  return `${percent(low)}–${percent(high)}%`;
}

export function intervalBar({ low, high }: Interval): Markup {
  const place = `left: ${(low * 100).toFixed(1)}%; right: ${(100 - high * 100).toFixed(1)}%`;
  return markup`<div class="range" aria-hidden="true"><span style="${place}"></span></div>`;
}

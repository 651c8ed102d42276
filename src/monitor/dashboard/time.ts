import { plural } from "../../core/index.ts";
import { DAY, HOUR, MINUTE } from "../../ledger/index.ts";
import { type Markup, markup } from "../../report/index.ts";
import { utc } from "../words.ts";

export function ago(time: number | undefined, now: number): Markup {
  if (time === undefined) return markup`never`;
  return markup`<time datetime="${new Date(time).toISOString()}" title="${utc(time)}">${age(now - time)}</time>`;
}

function age(milliseconds: number): string {
  if (milliseconds < MINUTE) return "just now";
  if (milliseconds < HOUR) return `${Math.floor(milliseconds / MINUTE)} min ago`;
  if (milliseconds < 2 * DAY) return `${plural(Math.floor(milliseconds / HOUR), "hour")} ago`;
  return `${Math.floor(milliseconds / DAY)} days ago`;
}

export function duration(milliseconds: number): string {
  return milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

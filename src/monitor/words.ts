import type { ToolHealth } from "../ledger/index.ts";

/** Pages have no script, and alerts go anywhere, so neither can know the reader's time zone. */
export function utc(time: number): string {
  return `${new Date(time).toISOString().slice(0, 19).replace("T", " ")} UTC`;
}

/** Such as "3 of its last 5 results were broken". */
export function recentWords({ recent: { results, broken } }: ToolHealth): string {
  if (results === 1) return "its last result was broken";
  if (broken === results) return `its last ${results} results were ${results > 2 ? "all" : "both"} broken`;
  return `${broken} of its last ${results} results ${broken === 1 ? "was" : "were"} broken`;
}

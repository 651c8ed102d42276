import { HOUR, type Ledger, type Tools } from "../ledger/index.ts";

/** Callers choose the names of tools and models, so there may be any number. */
export const MAX_LISTED = 100;

/** What the overview, `/status`, the metrics and the alerts say of tools. By default it counts this hour and 23 before. */
export function readTools(
  ledger: Pick<Ledger, "tools">,
  now: number,
  { since = now - (now % HOUR) - 23 * HOUR, limit = MAX_LISTED } = {},
): Promise<Tools> {
  return ledger.tools({ since, now, limit });
}

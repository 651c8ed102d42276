import { hostname } from "node:os";
import type { Condition } from "./condition.ts";

/** The latest reload of this process failed. */
export function staleConfig(isStale: () => boolean): Condition {
  const title = "The config was not reloaded";
  const message = `On ${hostname()} the new config is wrong, so the old one stays in force. The log says why. Mend it, and reload again.`;
  return { name: "config", check: () => (isStale() ? [{ id: "stale", title, message, severity: "warning" }] : []) };
}

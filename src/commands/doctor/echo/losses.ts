import type { Finding } from "../../../core/index.ts";

export function error(rule: string, message: string): Finding {
  return { rule, severity: "error", message };
}

export function warning(rule: string, message: string): Finding {
  return { rule, severity: "warning", message };
}

/** The findings whose conditions hold. */
export function applicable(...candidates: (Finding | false | undefined)[]): Finding[] {
  return candidates.filter((candidate) => typeof candidate === "object");
}

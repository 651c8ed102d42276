import { messageOf } from "../../core/index.ts";
import type { Condition } from "./condition.ts";
import type { FiringAlert, Problem } from "./state.ts";

/** Callers choose some of the names that problems are about, and must not be able to flood a channel. */
const MAX_PER_CONDITION = 20;

/** What is firing now, given what was firing before. */
export async function evaluate(conditions: Condition[], before: FiringAlert[], now: number): Promise<FiringAlert[]> {
  const since = new Map(before.map((alert) => [alert.id, alert.since]));
  const problems = await Promise.all(conditions.map((condition) => problemsOf(condition, before, now)));
  return problems.flat().map((problem) => ({ ...problem, since: since.get(problem.id) ?? now }));
}

async function problemsOf(condition: Condition, before: FiringAlert[], now: number): Promise<Problem[]> {
  const prefix = `${condition.name}:`;
  const own = before.filter(({ id }) => id.startsWith(prefix));
  const isFiring = (id: string): boolean => own.some((alert) => alert.id === prefix + id);
  try {
    const found = await condition.check(now, isFiring);
    const ranked = [...found.filter(({ id }) => isFiring(id)), ...found.filter(({ id }) => !isFiring(id))];
    const kept = ranked.slice(0, MAX_PER_CONDITION);
    if (ranked.length > kept.length) {
      const message = `${ranked.length} are firing, and only ${kept.length} are sent one by one. See the dashboard.`;
      const severity = ranked.slice(kept.length).some(({ severity }) => severity === "error") ? "error" : "warning";
      const scope = ranked.slice(kept.length).every(({ scope }) => scope) ? "callers" : undefined;
      kept.push({ id: "(more)", title: `More ${condition.name} alerts are firing`, message, severity, scope });
    }
    return kept.map((problem) => ({ ...problem, id: prefix + problem.id }));
  } catch (error) {
    // Not knowing is no recovery, so what was firing stays.
    const id = `${prefix}(broken)`;
    const title = `The ${condition.name} alerts cannot be evaluated`;
    return [...own.filter((alert) => alert.id !== id), { id, title, message: messageOf(error), severity: "error" }];
  }
}

import { join } from "node:path";
import { ROOT } from "../support/cli.ts";

/** The command for one of the habits in agent.mjs. */
export function agent(habit: string): string[] {
  return [process.execPath, join(ROOT, "test/needle/agent.mjs"), habit, "{prompt}"];
}

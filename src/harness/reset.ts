import { messageOf } from "../core/index.ts";
import type { Session } from "./ceilings.ts";
import { exitStatusOf, start } from "./child.ts";

/** Runs the user's shell command, and halts the session if it fails. What it starts, such as a database, lives on. */
export async function runReset(command: string, { signal, halt }: Session): Promise<void> {
  try {
    const status = await exitStatusOf(
      start([command], { shell: true, signal, stdio: ["ignore", "ignore", "inherit"] }),
    );
    if (status !== 0) halt(`The reset command ended with exit status ${status}. Repair it.`);
  } catch (error) {
    halt(`The reset command could not be run. ${messageOf(error)}`);
  }
}

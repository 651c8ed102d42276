import { spawn } from "node:child_process";
import { once } from "node:events";
import { messageOf } from "../core/index.ts";
import type { Session } from "./ceilings.ts";
import { exitStatus } from "./child.ts";

/** Runs the user's shell command, and halts the session if it fails. What it starts, such as a database, lives on. */
export async function runReset(command: string, { signal, halt }: Session): Promise<void> {
  try {
    const child = spawn(command, { shell: true, signal, stdio: ["ignore", "ignore", "inherit"] });
    const [code, by] = await once(child, "exit");
    if (code !== 0) halt(`The reset command ended with exit status ${exitStatus(code, by)}. Repair it.`);
  } catch (error) {
    halt(`The reset command could not be run: ${messageOf(error)}.`);
  }
}

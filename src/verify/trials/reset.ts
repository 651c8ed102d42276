import { spawn } from "node:child_process";
import { once } from "node:events";
import { exitStatus } from "../../guard/run/child.ts";

/** Runs the user's shell command, and rejects unless it succeeds. What it starts, such as a database, lives on. */
export async function runReset(command: string, signal: AbortSignal): Promise<void> {
  const child = spawn(command, { shell: true, signal, stdio: ["ignore", "ignore", "inherit"] });
  const [code, by] = await once(child, "exit");
  if (code !== 0) throw new Error(`it ended with exit status ${exitStatus(code, by)}`);
}

import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";
import { inject } from "vitest";
import { ROOT } from "./cli.ts";

/** A TypeScript program as one file. Compiling and loading its modules would take most of each of its runs. */
export async function bundled(path: string): Promise<string> {
  const file = join(mkdtempSync(join(inject("scratch"), "bundle-")), "main.mjs");
  await build({ input: join(ROOT, path), platform: "node", output: { file, codeSplitting: false } });
  return file;
}

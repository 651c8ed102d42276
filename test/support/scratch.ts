import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** One folder for what outlives a test file. Tests get it with `inject("scratch")`. */
export function setup({ provide }) {
  const folder = mkdtempSync(join(tmpdir(), "failloud-test-"));
  provide("scratch", folder);
  return () => rmSync(folder, { recursive: true });
}

import { expect, it } from "vitest";
import { failloud, folderWith } from "./support/cli.ts";

it.each([
  ["an exception in a command", "throw error"],
  ["an uncaught exception", "setImmediate(() => { throw error; })"],
  ["an unhandled rejection", "Promise.reject(error)"],
])("%s is inconclusive, and shows its stack", async (_, crash) => {
  const cwd = folderWith({
    "sound.js": "f();",
    "crash.cjs": `const error = new Error("Unforeseen."); process.stdout.write = () => { ${crash}; };`,
  });
  const { status, stderr } = await failloud(["lint", "sound.js"], { cwd, env: { NODE_OPTIONS: "-r ./crash.cjs" } });
  expect(stderr).toMatch(/Error: Unforeseen\.\n +at .*crash\.cjs.*Please report it/s);
  expect(status).toBe(3);
});

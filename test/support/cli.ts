import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Lets Node run TypeScript, in any folder. A module of ours that is not public is only in src/: dist/ is bundled. */
export const TSX = `--import=${new URL("../../node_modules/tsx/dist/loader.mjs", import.meta.url)}`;

interface Options {
  cwd?: string;
  env?: Record<string, string>;
  input?: string | Buffer;
}

/** A folder with these files, removed when the test ends. */
export function folderWith(files: Record<string, string | Buffer> = {}): string {
  const folder = mkdtempSync(join(tmpdir(), "failloud-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** A folder whose failloud.yaml holds `config`. JSON is YAML too. */
export function configured(config: object, files: Record<string, string> = {}): string {
  return folderWith({ "failloud.yaml": JSON.stringify(config), ...files });
}

/** Starts a program with none of the developer's keys, base URLs or proxies. */
export function startProgram(program: string, args: string[], { cwd = folderWith(), env, input }: Options = {}) {
  const { PATH, HOME } = process.env;
  const child: ChildProcessWithoutNullStreams = spawn(program, args, { cwd, env: { PATH, HOME, ...env } });
  onTestFinished(() => void child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => {
    output.stdout += text;
  });
  child.stderr.setEncoding("utf8").on("data", (text) => {
    output.stderr += text;
  });
  // A program may end before it reads its input.
  child.stdin.on("error", () => {});
  if (input !== undefined) child.stdin.end(input);
  const done = once(child, "close").then(([status]) => ({ status: status as number | null, ...output }));
  return { child, output, done };
}

/** Starts the built command. */
export function startFailloud(args: string[], options?: Options) {
  return startProgram(process.execPath, [join(ROOT, "dist/cli/main.js"), ...args], options);
}

export function failloud(args: string[], options?: Options) {
  return startFailloud(args, { input: "", ...options }).done;
}

import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { AgentTool } from "../../src/index.ts";
import { ROOT } from "./cli.ts";

export const SALES_TOOL = {
  name: "get_sales",
  description: "Returns the sales of one month. It knows nothing about costs.",
  parameters: { type: "object", properties: { month: { type: "string" } }, required: ["month"] },
};
export const SALES_CALL = { calls: [{ name: "get_sales", arguments: { month: "May" } }] };

export const salesTool = (execute: AgentTool["execute"]): AgentTool => ({ ...SALES_TOOL, execute });

/** A script that calls `get_sales`, and says `answer` once it has a result. */
export const callThenSay =
  (answer: string) =>
  ({ request }) =>
    request.turns.some((turn) => turn.role === "tool") ? answer : SALES_CALL;

/** A strict TypeScript project that has the built package installed, beside our own dependencies. */
export function userProject(files: Record<string, string>): string {
  const folder = mkdtempSync(join(tmpdir(), "failloud-user-"));
  const modules = join(folder, "node_modules");
  mkdirSync(modules);
  symlinkSync(ROOT, join(modules, "failloud"), "junction");
  for (const name of readdirSync(join(ROOT, "node_modules"))) {
    if (!name.startsWith(".")) symlinkSync(join(ROOT, "node_modules", name), join(modules, name), "junction");
  }
  const compilerOptions = { strict: true, module: "NodeNext", target: "ES2023", types: ["node"], skipLibCheck: true };
  const all = {
    ...files,
    "package.json": '{ "type": "module" }',
    "tsconfig.json": JSON.stringify({ compilerOptions }),
  };
  for (const [name, content] of Object.entries(all)) writeFileSync(join(folder, name), content);
  return folder;
}

/** Runs tsc, which writes each `.js` beside its source. Returns its errors. */
export function compile(folder: string): Promise<string[]> {
  const tsc = join(ROOT, "node_modules/typescript/bin/tsc");
  return new Promise((resolve, reject) => {
    execFile(process.execPath, [tsc, "--pretty", "false"], { cwd: folder }, (error, stdout) => {
      const errors = stdout.split(/\n(?=\S)/).filter((line) => line.trim() !== "");
      if (error && errors.length === 0) reject(error);
      else resolve(errors);
    });
  });
}

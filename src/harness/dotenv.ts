import { readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import dotenv from "dotenv";
import { decodeText, messageOf, UsageError } from "../core/index.ts";

const DOTENV_NAME = /^\.env\.|\.env$/;

export interface Setting {
  value: string;
  /** Where it was found, for the user's eyes. */
  source: string;
}

/**
 * What the agent would have had for a variable: the environment first, as dotenv libraries have it, then an
 * environment file named in the command, then the nearest `.env` to the working folder or to a script in the command.
 */
export function agentSettings(
  command: string[],
  env: NodeJS.ProcessEnv,
  cwd: string,
): (name: string) => Setting | undefined {
  const named = command.map((word) => resolve(cwd, word.replace(/^--[\w-]+=/, ""))).filter(isFile);
  const folders = new Set([cwd, ...named.map(dirname)].flatMap(nearestWithDotenv));
  const files = [...named.filter((path) => DOTENV_NAME.test(basename(path))), ...[...folders].flatMap(dotenvsIn)].map(
    (source) => ({ source, values: readDotenv(source) }),
  );

  function find(name: string, depth = 0): Setting | undefined {
    if (env[name]) return { value: env[name], source: name };
    const file = files.find(({ values }) => values[name]);
    if (!file || depth > 8) return undefined;
    const value = (file.values[name] ?? "").replace(
      /\$\{(\w+)(?::?-([^}]*))?\}/g,
      (_, other: string, fallback = "") => find(other, depth + 1)?.value ?? fallback,
    );
    return { value, source: `${name} in ${file.source}` };
  }
  return (name) => find(name);
}

/** An unreadable file is an error: it may name an upstream, and without it prompts could go to the wrong host. */
function readDotenv(path: string): Record<string, string | undefined> {
  try {
    return dotenv.parse(decodeText(readFileSync(path)));
  } catch (error) {
    throw new UsageError(`Cannot read ${path}: ${messageOf(error)}. Make it readable, or move it away.`);
  }
}

function nearestWithDotenv(folder: string): string[] {
  if (dotenvsIn(folder).length > 0) return [folder];
  return dirname(folder) === folder ? [] : nearestWithDotenv(dirname(folder));
}

function dotenvsIn(folder: string): string[] {
  return [".env.local", ".env"].map((name) => join(folder, name)).filter(isFile);
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    // A word of the command need not be a possible path at all.
    return false;
  }
}

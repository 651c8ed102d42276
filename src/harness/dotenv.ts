import { readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import dotenv from "dotenv";
import { decodeText, messageOf, secretsIn, UsageError } from "../core/index.ts";

const DOTENV_NAME = /^\.env\.|\.env$/;

/** What shows that `.env.local` is read: its name, or a tool that loads it by itself. dotenv libraries do not. */
const READS_LOCAL = /\.env\.local|(?:^|["/])(?:bunx?|next|vite|dotenv-flow|symfony\/dotenv)(?:$|["/ ])/m;
const MOST_SCRIPT_BYTES = 2 ** 20;

export interface Setting {
  value: string;
  /** Where it was found, for the user's eyes. */
  source: string;
  /** Absent for the environment. A file is `doubtful` when nothing shows that the agent reads it. */
  file?: "read" | "doubtful";
}

export interface Settings {
  (name: string): Setting | undefined;
  /** Whether the command, a script in it or the project's manifest holds this. */
  shows?(pattern: RegExp): boolean;
}

interface Dotenv {
  path: string;
  isDoubtful: boolean;
  values: Record<string, string | undefined>;
}

/**
 * What the agent would have had for a variable: the environment first, as dotenv libraries have it, then an
 * environment file named in the command, then the nearest `.env` to the working folder or to a script in the command.
 */
export function agentSettings(command: string[], env: NodeJS.ProcessEnv, cwd: string): Settings {
  const files = dotenvsOf(command, cwd);
  function find(name: string, depth = 0): Setting | undefined {
    if (env[name]) return { value: env[name], source: name };
    const file = files.find(({ values }) => values[name]);
    if (!file || depth > 8) return undefined;
    const value = (file.values[name] ?? "").replace(
      /\$\{(\w+)(?::?-([^}]*))?\}|\$([A-Z_]\w*)/gi,
      (written, braced?: string, fallback = "", bare = "") =>
        // Not every library expands a bare name, so one that is unknown may be part of a password.
        find(braced ?? bare, depth + 1)?.value ?? (braced ? fallback : written),
    );
    return { value, source: `${name} in ${file.path}`, file: file.isDoubtful ? "doubtful" : "read" };
  }
  return Object.assign((name: string) => find(name), { shows: (sign: RegExp) => shows(sign, command, cwd, [cwd]) });
}

/** The keys in the agent's environment files, which it may well show to a model. */
export function dotenvSecrets(command: string[], cwd: string): string[] {
  return dotenvsOf(command, cwd).flatMap(({ values }) => secretsIn(values));
}

/** The one that wins comes first. */
function dotenvsOf(command: string[], cwd: string): Dotenv[] {
  const named = filesIn(command, cwd);
  const namedDotenvs = named.filter((path) => DOTENV_NAME.test(basename(path)));
  const folders = [...new Set([cwd, ...named.map(dirname)].flatMap(nearestWithDotenv))];
  const files = [...namedDotenvs, ...folders.flatMap(dotenvsIn)].map((path) => ({
    path,
    isDoubtful: basename(path) === ".env.local" && !shows(READS_LOCAL, command, cwd, folders),
    values: readDotenv(path),
  }));
  return files.sort((a, b) => Number(a.isDoubtful) - Number(b.isDoubtful));
}

function filesIn(command: string[], cwd: string): string[] {
  return command.map((word) => resolve(cwd, word.replace(/^--[\w-]+=/, ""))).filter(isFile);
}

function shows(sign: RegExp, command: string[], cwd: string, folders: string[]): boolean {
  const manifests = folders.flatMap((folder) => [join(folder, "package.json"), join(folder, "composer.json")]);
  return [...command, ...[...filesIn(command, cwd), ...manifests].map(scriptAt)].some((text) => sign.test(text));
}

function scriptAt(path: string): string {
  try {
    return statSync(path).size > MOST_SCRIPT_BYTES ? "" : readFileSync(path, "utf8");
  } catch {
    return "";
  }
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

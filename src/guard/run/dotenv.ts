import { readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { parseEnv } from "node:util";
import { decodeText } from "../../core/text.ts";

export interface Setting {
  value: string;
  /** Where it was found, for the user's eyes. */
  source: string;
}

/**
 * What the agent would have had for a variable: the environment first, as dotenv libraries have it, then the nearest
 * `.env` to the working folder or to a file named in the command.
 */
export function agentSettings(
  command: string[],
  env: NodeJS.ProcessEnv,
  cwd: string,
): (name: string) => Setting | undefined {
  const scripts = command
    .slice(1)
    .map((word) => resolve(cwd, word))
    .filter(isFile);
  const folders = new Set([cwd, ...scripts.map(dirname)].flatMap(nearestWithDotenv));
  const files = [...folders]
    .flatMap(dotenvsIn)
    .map((source) => ({ source, values: parseEnv(decodeText(readFileSync(source))) as Record<string, string> }));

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

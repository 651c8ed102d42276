import { access, constants, mkdir, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { messageOf } from "../core/index.ts";

const ADVICE: [RegExp, string][] = [
  [
    /not a database|malformed/,
    "The file is damaged, or is no ledger. Move it away, and a new one is started, or point `ledger.url` elsewhere",
  ],
  [
    /readonly|^(?:EACCES|EPERM|EROFS)/,
    "The file or its folder is read-only. Let this user write to both, or point `ledger.url` elsewhere",
  ],
  [/^(?:EEXIST|ENOTDIR)/, "A file stands where its folder should be. Move it away, or point `ledger.url` elsewhere"],
  [/disk is full|^ENOSPC/, "The disk is full. Free some space, or lower `ledger.retentionDays`"],
  [/^Cannot find module '@libsql/, "SQLite is missing from this install. Run `npm install --include=optional`"],
  [/^Cannot find module .*sqlite-worker/, "SQLite cannot start from a bundle. Mark failloud as external"],
];

/** An error of SQLite or the file system, with its cause and fix where we know them. */
export function withAdvice(error: unknown): Error {
  const message = messageOf(error);
  const advice = ADVICE.find(([pattern]) => pattern.test(message))?.[1];
  return new Error(advice ? `${advice} (${message})` : message);
}

/** Makes the file if there is none, for its owner alone, and throws if it could not be written to. */
export async function prepareFile(path: string): Promise<void> {
  const create = (file: string, text: string, mode?: number): Promise<void> =>
    writeFile(file, text, { flag: "wx", mode }).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "EEXIST") throw error;
    });
  const folder = dirname(path);
  await mkdir(folder, { recursive: true });
  if (basename(folder) === ".failloud") await create(join(folder, ".gitignore"), "*\n");
  await create(path, "", 0o600);
  if ((await stat(path)).isDirectory()) {
    throw new Error(`It is a folder. Set \`ledger.url\` to a file, such as ${join(path, "ledger.db")}`);
  }
  // SQLite would open it for reading, and keep it so after the permissions were mended.
  for (const each of [path, folder]) await access(each, constants.W_OK);
}

/** Tells a file from another that has taken its name. Absent when there is none. */
export async function identityOf(path: string): Promise<bigint | undefined> {
  return (await stat(path, { bigint: true }).catch(() => undefined))?.ino;
}

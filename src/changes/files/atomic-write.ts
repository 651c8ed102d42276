import { randomUUID } from "node:crypto";
import { readFileSync, renameSync, type Stats } from "node:fs";
import { access, constants, lstat, open, readdir, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hashOf } from "../target.ts";

const DRAFT = /^\.failloud-[\da-f]{16}-[\da-f-]{36}$/;
const ABANDONED_MS = 60_000;
const ATTEMPTS = 20;

/**
 * Replaces the file if its hash is still `expectedHash`, and says whether it did.
 *
 * Each writer makes its draft and then deletes all other drafts of the file. That clears up after a crash, and it is
 * also the lock: of two writers, one finds its draft gone or the hash changed.
 */
export async function replaceFile(path: string, bytes: Uint8Array, expectedHash: string): Promise<boolean> {
  const folder = dirname(path);
  const prefix = `.failloud-${hashOf(basename(path)).slice(0, 16)}-`;
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const own = prefix + randomUUID();
    const draft = join(folder, own);
    const original = await lstat(path).catch(unlessMissing);
    if (!original) return false;
    // A rename would get round a file's being read-only.
    await access(path, constants.W_OK);
    try {
      await writeDraft(draft, bytes, original);
      const others = (await readdir(folder)).filter((name) => name.startsWith(prefix) && name !== own);
      for (const name of others) await rm(join(folder, name), { force: true });
      // Synchronous, to leave an editor the least time between the check and the rename.
      if (hashOf(readFileSync(path)) !== expectedHash) return false;
      renameSync(draft, path);
      await syncFolder(folder);
      return true;
    } catch (error) {
      unlessMissing(error);
    } finally {
      await rm(draft, { force: true });
    }
    await sleep(Math.random() * 20 * attempt);
  }
  throw new Error(`Other processes keep writing to ${path}. Try again.`);
}

/** Deletes the file if it is a draft that a crash left behind. */
export async function removeIfAbandoned(path: string): Promise<void> {
  if (!DRAFT.test(basename(path))) return;
  const stats = await lstat(path).catch(unlessMissing);
  if (stats && Date.now() - stats.mtimeMs > ABANDONED_MS) await rm(path, { force: true });
}

export function unlessMissing(error: unknown): undefined {
  const { code } = error as NodeJS.ErrnoException;
  if (code !== "ENOENT" && code !== "ENOTDIR") throw error;
}

async function writeDraft(path: string, bytes: Uint8Array, { uid, gid, mode }: Stats): Promise<void> {
  const file = await open(path, "wx", 0o600);
  try {
    await file.writeFile(bytes);
    // Only root may give a file away, and others only to a group of their own.
    await file.chown(uid, gid).catch(() => file.chown(-1, gid).catch(() => {}));
    await file.chmod(mode);
    await file.sync();
  } finally {
    await file.close();
  }
}

async function syncFolder(path: string): Promise<void> {
  if (process.platform === "win32") return;
  const folder = await open(path);
  await folder.sync().finally(() => folder.close());
}

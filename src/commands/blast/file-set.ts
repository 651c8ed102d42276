import { closeSync, openSync, readFileSync, readSync, realpathSync, statSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { decodeText, UsageError } from "../../core/index.ts";
import { walk, whyUnreadable } from "../lint/index.ts";
import { isDataFile, type Source, type SourceKind, sourceOf } from "./source.ts";

const MB = 2 ** 20;
const MOST_FILE_MB = 5;
const MOST_TOTAL_MB = 500;
const SNIFF_BYTES = 1024;

/** The text files under some paths, and those that they name elsewhere. */
export class FileSet {
  readonly sources: Source[] = [];
  /** Why a file could not be read, by its path. */
  readonly unread = new Map<string, string>();
  /** Files that were read only because another one names them. */
  readonly outside = new Set<Source>();
  /** By real path. */
  readonly #read = new Map<string, Source | undefined>();
  readonly #foldersWithCode = new Set<string>();
  #bytes = 0;

  constructor(paths: string[]) {
    const { files, unreadable } = walk(paths, { skips: (path, isFolder) => !isFolder && isDataFile(path) });
    for (const { path, reason } of unreadable) if (!leadsNowhere(path)) this.unread.set(path, reason);
    for (const file of files) this.#add(file);
    for (const { kind, path } of this.sources) {
      if (kind !== "code") continue;
      for (let at = dirname(path); !this.#foldersWithCode.has(at); at = dirname(at)) this.#foldersWithCode.add(at);
    }
  }

  /** The file at an absolute path, if there is one. `kind` is what the file that names it takes it for. */
  load(path: string, kind?: SourceKind): Source | undefined {
    const known = this.sources.length;
    const source = this.#add(path, kind);
    if (source && this.sources.length > known) this.outside.add(source);
    if (source && kind && (source.kind === "config" || source.kind === "document")) source.kind = kind;
    return source;
  }

  /** Where a file's settings apply when nothing says so: the nearest folder around it that holds code. */
  projectFolderOf({ path }: Source): string {
    let folder = dirname(path);
    while (!this.#foldersWithCode.has(folder) && dirname(folder) !== folder) folder = dirname(folder);
    return folder;
  }

  under(folder: string): Source[] {
    const prefix = join(folder, sep);
    return this.sources.filter(({ path }) => path.startsWith(prefix));
  }

  #add(id: string, kind?: SourceKind): Source | undefined {
    try {
      const stats = statSync(id);
      if (!stats.isFile()) return undefined;
      const real = realpathSync.native(id);
      if (!this.#read.has(real)) {
        this.#read.set(real, undefined);
        this.#read.set(real, this.#readText(id, stats.size, kind));
      }
      return this.#read.get(real);
    } catch (error) {
      if (!isAbsence(error)) this.unread.set(id, whyUnreadable(error));
      return undefined;
    }
  }

  #readText(id: string, size: number, kind?: SourceKind): Source | undefined {
    if (isBinary(id)) return undefined;
    if (size > MOST_FILE_MB * MB) {
      this.unread.set(id, `It is larger than the limit of ${MOST_FILE_MB} MB.`);
      return undefined;
    }
    this.#bytes += size;
    if (this.#bytes > MOST_TOTAL_MB * MB) {
      throw new UsageError(`The paths hold more than ${MOST_TOTAL_MB} MB of text. Name the folders of your programs.`);
    }
    const source = sourceOf(id, decodeText(readFileSync(id)), kind);
    this.sources.push(source);
    return source;
  }
}

/** A broken link hides no file, so it is not reported as unread. One that we lack the rights to follow is. */
function leadsNowhere(path: string): boolean {
  try {
    statSync(path);
    return false;
  } catch (error) {
    return isAbsence(error);
  }
}

function isAbsence(error: unknown): boolean {
  return /^(?:ENOENT|ENOTDIR|ELOOP|ENAMETOOLONG|ERR_INVALID)/.test((error as NodeJS.ErrnoException).code ?? "");
}

function isBinary(path: string): boolean {
  const start = Buffer.alloc(SNIFF_BYTES);
  const file = openSync(path, "r");
  try {
    return decodeText(start.subarray(0, readSync(file, start))).includes("\0");
  } finally {
    closeSync(file);
  }
}

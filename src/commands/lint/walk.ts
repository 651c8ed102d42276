import { type Dirent, existsSync, readdirSync, readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import ignore, { type Ignore } from "ignore";
import { contains, decodeText, messageOf, pathFrom, UsageError } from "../../core/index.ts";

export interface WalkOptions {
  /** Leave out what `.gitignore` files name. */
  gitignore?: boolean;
  /** Leave out a file or folder that was found. It is not asked about the paths that were given. */
  skips?: (path: string, isFolder: boolean) => boolean;
}

export interface Walk {
  /** Regular files, each once, by the path as given or found. */
  files: string[];
  /** Each reason is a sentence. */
  unreadable: { path: string; reason: string }[];
}

/** The patterns of one `.gitignore`, which are relative to its folder. */
interface Layer {
  folder: string;
  patterns: Ignore;
}

const OTHERS_CODE = new Set([".git", "node_modules", "vendor", ".venv", "site-packages", "__pycache__"]);
const ENVIRONMENT_MARKS = new Set(["pyvenv.cfg", "conda-meta"]);

/** The files at and below `paths`. Whatever is named outright is taken. A path that does not exist is wrong usage. */
export function walk(paths: string[], { gitignore = false, skips }: WalkOptions = {}): Walk {
  const found: Walk = { files: [], unreadable: [] };
  const seen = new Set<string>();
  // Links come last, so that a file with two names goes by its real one.
  const links: (() => void)[] = [];

  function tryReading<T>(path: string, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      found.unreadable.push({ path, reason: whyUnreadable(error) });
      return undefined;
    }
  }

  function enter(folder: string, outer: Layer[]): Layer[] {
    if (!gitignore) return [];
    const layers = existsSync(join(folder, ".git")) ? [] : outer.map((layer) => admit(layer, folder));
    const file = join(folder, ".gitignore");
    const text = tryReading(file, () =>
      statSync(file, { throwIfNoEntry: false })?.isFile() ? decodeText(readFileSync(file)) : undefined,
    );
    return text ? [{ folder, patterns: newPatterns().add(text) }, ...layers] : layers;
  }

  function take(path: string, real: string, isFolder: boolean, outer: Layer[], isNamed = false): void {
    if (seen.has(real)) return;
    if (!isFolder) {
      seen.add(real);
      found.files.push(path);
      return;
    }
    const entries = tryReading(path, () => readdirSync(path, { withFileTypes: true }));
    if (!entries || (!isNamed && entries.some(({ name }) => ENVIRONMENT_MARKS.has(name)))) return;
    seen.add(real);
    const layers = enter(resolve(path), outer);
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      if (!OTHERS_CODE.has(entry.name)) consider(join(path, entry.name), entry, real, layers);
    }
  }

  function consider(path: string, entry: Dirent, realParent: string, layers: Layer[]): void {
    const isLeftOut = (isFolder: boolean): boolean => isIgnored(layers, path, isFolder) || !!skips?.(path, isFolder);
    if (entry.isFile() || entry.isDirectory()) {
      if (!isLeftOut(entry.isDirectory())) take(path, join(realParent, entry.name), entry.isDirectory(), layers);
    } else if (entry.isSymbolicLink()) {
      links.push(() => {
        if (!existsSync(path) && isLeftOut(false)) return;
        const target = tryReading(path, () => locate(path));
        if (!target || !isOrdinary(target.stats) || contains(target.real, realParent)) return;
        if (!isLeftOut(target.stats.isDirectory())) take(path, target.real, target.stats.isDirectory(), layers);
      });
    }
  }

  for (const path of paths) {
    const target = tryReading(path, () => locateNamed(path));
    if (!target) continue;
    const isFolder = target.stats.isDirectory();
    const layers = isFolder ? foldersAbove(resolve(path)).reduce<Layer[]>((all, each) => enter(each, all), []) : [];
    take(path, target.real, isFolder, layers, true);
  }
  for (const follow of links) follow();
  return found;
}

/** A sentence for an error of the file system. A `UsageError` is passed on. */
export function whyUnreadable(error: unknown): string {
  if (error instanceof UsageError) throw error;
  const cause = messageOf(error).replace(/^E[A-Z]+: ([^,]+),.*/s, "$1");
  return `It cannot be read: ${cause}.`;
}

/** Patterns in the language of `.gitignore`. */
export function newPatterns(): Ignore {
  // The second option lets a name such as "..." through.
  return ignore({ ignorecase: false, allowRelativePaths: true });
}

function locate(path: string): { stats: Stats; real: string } {
  return { stats: statSync(path), real: realpathSync.native(path) };
}

function locateNamed(path: string): { stats: Stats; real: string } {
  try {
    if (!isOrdinary(statSync(path))) throw new Error("it is neither a regular file nor a folder");
    return locate(path);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code !== "ENOENT" && code !== "ENOTDIR") throw error;
    throw new UsageError(`Cannot read ${path}: there is no such file or folder. Check the path.`);
  }
}

/** Reading a FIFO or a device may never end. */
function isOrdinary(stats: Stats): boolean {
  return stats.isFile() || stats.isDirectory();
}

/** Outermost first: from the root of the repository, or outside one from the working folder. */
function foldersAbove(folder: string): string[] {
  const above: string[] = [];
  for (let at = folder; !existsSync(join(at, ".git")); at = dirname(at)) {
    if (at === dirname(at)) return above.filter((each) => contains(process.cwd(), each));
    above.unshift(dirname(at));
  }
  return above;
}

/** The nearest `.gitignore` that mentions a path decides. */
function isIgnored(layers: Layer[], path: string, isFolder: boolean): boolean {
  for (const { folder, patterns } of layers) {
    const { ignored, unignored } = patterns.test(pathFrom(folder, path) + (isFolder ? "/" : ""));
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** A folder that was named, or let back in by a nearer file, must not hide all that it holds. */
function admit(layer: Layer, folder: string): Layer {
  const way = `${pathFrom(layer.folder, folder)}/`;
  if (!layer.patterns.ignores(way)) return layer;
  const anyFolderThisDeep = `!/${way.replace(/[^/]+/g, "*")}`;
  return { folder: layer.folder, patterns: newPatterns().add(layer.patterns).add(anyFolderThisDeep) };
}

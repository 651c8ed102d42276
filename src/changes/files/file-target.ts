import { realpathSync, statSync } from "node:fs";
import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import ignore from "ignore";
import { z } from "zod";
import { IN_CODE, someText, UsageError, validate } from "../../core/index.ts";
import type { Target } from "../target.ts";
import { removeIfAbandoned, replaceFile, unlessMissing } from "./atomic-write.ts";
import { Document, formatOf } from "./document.ts";

export interface FileTargetOptions {
  /** Text that matches is never shown, changed or written. */
  protect?: RegExp[];
  /** Files and folders to leave alone, written as in `.gitignore`. */
  exclude?: string[];
}

const targetOptions = z.strictObject({ protect: z.array(IN_CODE.pattern), exclude: z.array(someText) }).partial();
/** Programs read these, not people. */
const NOT_PROSE = ["node_modules/", "robots.txt", "ads.txt", "app-ads.txt", "requirements*.txt", "CMakeLists.txt"];
const MAX_BYTES = 1024 * 1024;

/** The HTML, Markdown and text files under `root`. A document's name is its path from there, with forward slashes. */
export function fileTarget(root: string, options: FileTargetOptions = {}): Target {
  validate(someText, root, "fileTarget: root");
  validate(targetOptions, options, "fileTarget: options");
  if (!statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UsageError(`fileTarget: there is no folder ${resolve(root)}. Give the folder that holds the pages.`);
  }
  const base = realpathSync.native(root);
  const excluded = ignore().add([...NOT_PROSE, ...(options.exclude ?? [])]);
  const protect = (options.protect ?? []).map(
    ({ source, flags }) => new RegExp(source, `${flags.replace(/[gy]/g, "")}g`),
  );

  const isDocument = (name: string): boolean =>
    name.split("/").every(isPlainName) && formatOf(name) !== undefined && !excluded.ignores(name);

  async function documentsIn(folder: string): Promise<string[]> {
    const names: string[][] = [];
    for (const entry of await readdir(join(base, folder), { withFileTypes: true })) {
      const name = folder + entry.name;
      if (entry.isFile() && isDocument(name)) names.push([name]);
      else if (entry.isFile()) await removeIfAbandoned(join(base, name));
      else if (entry.isDirectory() && isPlainName(entry.name) && !excluded.ignores(`${name}/`)) {
        names.push(await documentsIn(`${name}/`));
      }
    }
    return names.flat();
  }

  /** `undefined` when there is no such file. */
  async function locate(name: string): Promise<string | undefined> {
    const refused = (why: string): UsageError => new UsageError(`${JSON.stringify(name)} ${why}.`);
    if (!isDocument(name)) throw refused(`is not among the HTML, Markdown and text files of ${base}`);
    const path = await realpath(join(base, name)).catch(unlessMissing);
    if (path === undefined) return undefined;
    if (path !== join(base, name)) throw refused("leads through a symbolic link, and those are not followed");
    const stats = await stat(path);
    if (stats.size > MAX_BYTES) throw refused("is larger than 1 MiB. Split it, or name it in `exclude`");
    return stats.isFile() ? path : undefined;
  }

  // Every edit to a document comes with the same bytes, which are read once. They may have been written to since.
  const known = new WeakMap<Uint8Array, { name: string; copy: Buffer; document: Document }>();
  function documentOf(name: string, bytes: Uint8Array): Document {
    const last = known.get(bytes);
    if (last?.name === name && last.copy.equals(bytes)) return last.document;
    const document = new Document(name, bytes, protect);
    known.set(bytes, { name, copy: Buffer.from(bytes), document });
    return document;
  }

  return {
    name: `files:${base}`,
    list: async () => (await documentsIn("")).sort(),
    async read(name) {
      const path = await locate(name);
      return path === undefined ? undefined : readFile(path);
    },
    passages: (name, bytes) => documentOf(name, bytes).passages,
    encode: (name, bytes, passage, text) => documentOf(name, bytes).encode(passage, text),
    async replace(name, bytes, expectedHash) {
      if (bytes.length > MAX_BYTES) throw new UsageError(`${JSON.stringify(name)} would grow larger than 1 MiB.`);
      const path = await locate(name);
      return path !== undefined && replaceFile(path, bytes, expectedHash);
    },
  };
}

/** Not hidden, not a step up, and not a separator on Windows. */
function isPlainName(name: string): boolean {
  return /^[^.\\\0][^\\\0]*$/.test(name);
}

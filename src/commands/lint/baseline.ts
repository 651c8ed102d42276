import { createHash } from "node:crypto";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { addTo, asObject, decodeText, parseJson, pathFrom, UsageError } from "../../core/index.ts";
import type { Source } from "./check.ts";
import type { Problem } from "./rule.ts";
import { whyUnreadable } from "./walk.ts";

const VERSION = 1;
const REWRITE = "Write it afresh: remove it, and add --update-baseline.";

interface Entry {
  /** From the baseline's own folder. */
  file: string;
  rule: string;
  /** Of the finding's first line without its white space, so it holds when the line moves. */
  hash: string;
}

/** The findings that a project already had. Each entry excuses one finding, so a second one just like it is new. */
export class Baseline {
  readonly #folder: string;
  readonly #isUpdating: boolean;
  readonly #byPath = new Map<string, Entry[]>();
  /** How many entries of the files seen had no finding. */
  stale = 0;

  /** While it `isUpdating` it takes in every finding, and its file need not exist. */
  constructor(file: string, isUpdating: boolean) {
    this.#folder = realPath(dirname(resolve(file)));
    this.#isUpdating = isUpdating;
    for (const entry of isUpdating && !existsSync(file) ? [] : read(file)) {
      addTo(this.#byPath, entry.file, entry);
    }
  }

  /** The problems that are new. Of a file that was not `isFullyChecked`, old findings may only seem to be gone. */
  sift(source: Source, problems: Problem[], isFullyChecked: boolean): Problem[] {
    const path = pathFrom(this.#folder, realPath(resolve(source.path)));
    const lines = problems.length > 0 ? source.text.split("\n") : [];
    const entryOf = (problem: Problem): Entry => ({ file: path, rule: problem.rule, hash: hashOf(problem, lines) });
    if (this.#isUpdating && isFullyChecked) this.#byPath.set(path, problems.map(entryOf));
    const spare = (this.#byPath.get(path) ?? []).map(keyOf);
    const fresh = problems.filter((problem) => {
      const index = spare.indexOf(keyOf(entryOf(problem)));
      if (index >= 0) spare.splice(index, 1);
      return index < 0;
    });
    if (isFullyChecked) this.stale += spare.length;
    return fresh;
  }

  /** One entry on each line and in order, for small diffs. Files that were not seen keep theirs while they exist. */
  toString(): string {
    const lines = [...this.#byPath]
      .filter(([path]) => existsSync(join(this.#folder, path)))
      .flatMap(([, entries]) => entries.map(({ file, rule, hash }) => `\n    ${JSON.stringify({ file, rule, hash })}`));
    return `{\n  "version": ${VERSION},\n  "findings": [${lines.sort().join(",")}\n  ]\n}\n`;
  }
}

function keyOf({ rule, hash }: Entry): string {
  return `${rule} ${hash}`;
}

function hashOf({ start, end }: Problem, lines: string[]): string {
  const isAboutTheFile = start.line === end.line && start.column === end.column;
  const text = isAboutTheFile ? "" : (lines[start.line - 1] ?? "").replace(/\s/g, "");
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}

function realPath(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : join(realPath(dirname(path)), basename(path));
}

function read(file: string): Entry[] {
  const { version, findings } = asObject(parseJson(textOf(file)));
  if (typeof version === "number" && version > VERSION) {
    throw new UsageError(
      `${file} is a baseline of version ${version}, and this is version ${VERSION}. Update failloud.`,
    );
  }
  if (version === VERSION && Array.isArray(findings) && findings.every(isEntry)) return findings;
  throw new UsageError(`${file} is not a baseline, or is damaged, perhaps by a merge. ${REWRITE}`);
}

function textOf(file: string): string {
  if (!existsSync(file)) throw new UsageError(`There is no baseline ${file}. Add --update-baseline to write it.`);
  try {
    return decodeText(readFileSync(file));
  } catch (error) {
    throw new UsageError(`${file}: ${whyUnreadable(error)} Check the path.`);
  }
}

function isEntry(value: unknown): value is Entry {
  const { file, rule, hash } = asObject(value);
  return [file, rule, hash].every((field) => typeof field === "string");
}

import { posix } from "node:path";
import { addTo } from "../../../core/index.ts";
import { languageOf } from "./parse.ts";

/** A path as an import would name it. */
function stemOf(path: string): string {
  return posix
    .normalize(path.replaceAll("\\", "/"))
    .replace(/\.([cm]?[jt]sx?|py|php)$/, "")
    .replace(/(^|\/)(index|__init__)$/, "");
}

function isPython(path: string): boolean {
  return languageOf(path) === "python";
}

/** Finds the file that an import of JavaScript or Python names, among the sources. */
export class Files<File extends { path: string }> {
  readonly #byLastPart = new Map<string, { file: File; stem: string }[]>();

  constructor(files: readonly File[]) {
    for (const file of files) {
      const stem = stemOf(file.path);
      if (!/\.(php|json)$/.test(file.path)) addTo(this.#byLastPart, posix.basename(stem), { file, stem });
    }
  }

  find(from: File, written: string): File | undefined {
    const folder = posix.dirname(posix.normalize(from.path.replaceAll("\\", "/")));
    const [, dots = "", rest = ""] = /^(\.*)(.*)/s.exec(written) ?? [];
    const inPython = isPython(from.path);
    const path = inPython ? "../".repeat(Math.max(0, dots.length - 1)) + rest.replaceAll(".", "/") : written;
    // In JavaScript a bare name is a package, unless it starts like an alias for the project's own folder.
    if (!inPython && !dots && !/^([@~#]|\$lib|src)\//.test(written)) return undefined;
    const wanted = stemOf(dots ? posix.join(folder, path, ".") : path.replace(/^[@~#$]\w*\//, ""));
    const fits = (stem: string): boolean => {
      if (dots) return stem === wanted || (stem === "" && wanted === ".");
      // Python looks beside the file, and in the folders above it.
      return `/${stem}`.endsWith(`/${wanted}`) && (!inPython || `${folder}/`.startsWith(stem.slice(0, -wanted.length)));
    };
    return this.#byLastPart
      .get(wanted === "." ? "" : posix.basename(wanted))
      ?.find(({ file, stem }) => file !== from && isPython(file.path) === inPython && fits(stem))?.file;
  }
}

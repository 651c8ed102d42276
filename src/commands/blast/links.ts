import { basename, dirname } from "node:path";
import { addTo, closure, contains } from "../../core/index.ts";
import type { FileSet } from "./file-set.ts";
import { findImports, type Import, languageOf } from "./imports.ts";
import { type Launch, launchesOf } from "./launches.ts";
import { isGlobalName, setsItself } from "./names.ts";
import { isLauncher, type Place, type Source } from "./source.ts";

/** In these languages a file sees its neighbours' constants without importing them. */
const SHARED_SCOPE = /\.(?:php|rb|go|java|kts?|scala|cs|swift|exs?|c|cc|cpp|h|hpp)$/;

/** Which files import, start or load which others. */
export class Links {
  readonly launches: Launch[] = [];
  readonly #tree: FileSet;
  readonly #importers = new Map<Source, Import[]>();
  readonly #dependencies = new Map<Source, Source[]>();

  constructor(fileSet: FileSet) {
    this.#tree = fileSet;
    // `sources` grows during this loop, since a launcher may start a script from outside the paths.
    for (const source of fileSet.sources) if (isLauncher(source)) this.launches.push(...launchesOf(source, fileSet));
    for (const { source, programs } of this.launches) {
      for (const program of programs) addTo(this.#dependencies, source, program);
    }
    for (const link of findImports(fileSet.sources.filter(({ kind }) => kind === "code"))) {
      addTo(this.#importers, link.imported, link);
      addTo(this.#dependencies, link.source, link.imported);
    }
  }

  importersOf(source: Source): Place[] {
    return this.#importers.get(source) ?? [];
  }

  startersOf(source: Source): Place[] {
    return this.launches.filter(({ programs }) => programs.includes(source));
  }

  /** The launch that a line belongs to. A line outside them all, such as an `export`, applies to each of its file. */
  launchesAt({ source, line }: Place): Launch[] {
    const all = this.launches.filter((launch) => launch.source === source);
    const own = all.filter((launch) => launch.line <= line && line <= launch.lastLine);
    return own.length > 0 ? own : all;
  }

  /** The files that may read a name which is given a value at `place`. */
  readersOf(place: Place, name: string): Source[] {
    const { source } = place;
    if (source.kind === "code") return this.#seeingConstant(source, name);
    const namers = source.kind === "config" ? this.#naming(source) : [];
    if (source.kind === "config" && !isGlobalName(name)) return this.#withImporters(namers);

    const loaders = this.launches.filter(({ envFiles }) => envFiles.includes(source));
    const launches = [...this.launchesAt(place), ...loaders];
    const started = launches.flatMap(({ programs, folder }) =>
      programs.length > 0 ? this.#withDependencies(programs) : folder ? this.#tree.under(folder) : [],
    );
    const isAmbient = launches.length === 0 ? source.kind !== "compose" : basename(source.path).startsWith(".env");
    const isKnown = launches.some(({ programs, folder }) => programs.length > 0 || folder);
    const around = isAmbient || (!isKnown && source.kind !== "compose") ? this.#around(source, name) : [];
    return [...new Set([...loaders.map((launch) => launch.source), ...started, ...around, ...namers])];
  }

  #seeingConstant(source: Source, name: string): Source[] {
    const isShared = SHARED_SCOPE.test(source.path) && /url|uri|host|port|base|endpoint|^[A-Z]/i.test(name);
    const home = isGlobalName(name) ? dirname(dirname(source.path)) : dirname(source.path);
    const neighbours = isShared ? this.#tree.under(home).filter((each) => languageOf(each) === languageOf(source)) : [];
    // A name in capitals is rare enough to be followed through modules that only pass it on.
    const importers = isGlobalName(name) ? this.#withImporters([source]) : [source, ...this.importing(source)];
    return [...importers, ...neighbours.filter((each) => isGlobalName(name) || dirname(each.path) === home)];
  }

  /** The files around a setting, less those that have a nearer `.env` which sets it too. */
  #around(source: Source, name: string): Source[] {
    const home = this.#tree.projectFolderOf(source);
    const files = this.#tree.under(home);
    const nearer = files
      .filter((each) => basename(each.path) === ".env" && setsItself(name, each))
      .map((each) => this.#tree.projectFolderOf(each))
      .filter((folder) => folder !== home);
    return files.filter(({ path }) => !nearer.some((folder) => contains(folder, path)));
  }

  #naming(source: Source): Source[] {
    const name = basename(source.path);
    return this.#tree
      .under(this.#tree.projectFolderOf(source))
      .filter(({ kind, text }) => kind === "code" && text.includes(name));
  }

  /** The files that import it. */
  importing(source: Source): Source[] {
    return this.importersOf(source).map((place) => place.source);
  }

  #withImporters(sources: Source[]): Source[] {
    return closure(sources, (each) => this.importing(each));
  }

  #withDependencies(sources: Source[]): Source[] {
    return closure(sources, (each) => this.#dependencies.get(each) ?? []);
  }
}

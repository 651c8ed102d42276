import { posix } from "node:path";
import { addTo } from "../../../core/index.ts";
import { kidsOf, lastName, type Module, type Node, type Program } from "../syntax/tree.ts";
import { memoize } from "./memoize.ts";
import { variableIn } from "./variables.ts";

/** Of several candidates, the one that shares the longest folder with the file that asks. */
function nearest(from: Module, candidates: readonly Node[]): Node | undefined {
  const shared = (candidate: Node): number => {
    const parts = candidate.module.path.split("/");
    return from.path.split("/").findIndex((part, at) => part !== parts[at]);
  };
  return candidates.toSorted((a, b) => shared(b) - shared(a))[0];
}

/** A path as an import would name it. */
function stemOf(path: string): string {
  return posix
    .normalize(path.replaceAll("\\", "/"))
    .replace(/\.([cm]?[jt]sx?|py|php)$/, "")
    .replace(/(^|\/)(index|__init__)$/, "");
}

/** The modules that an import can name, by the last part of their paths. */
const importable = memoize(({ modules }: Program) => {
  const groups = new Map<string, Module[]>();
  for (const module of modules) {
    if (!/\.(php|json)$/.test(module.path)) addTo(groups, posix.basename(stemOf(module.path)), module);
  }
  return groups;
}, new Map<string, Module[]>());

/** The top level of the module that an import or a `require` of JavaScript or Python names. */
export function importedRoot({ module: from }: Node, written: string): Node | undefined {
  const folder = posix.dirname(posix.normalize(from.path));
  const [, dots = "", rest = ""] = /^(\.*)(.*)/s.exec(written) ?? [];
  const inPython = from.family === "python";
  const path = inPython ? "../".repeat(Math.max(0, dots.length - 1)) + rest.replaceAll(".", "/") : written;
  // In JavaScript a bare name is a package, unless it starts like an alias for the project's own folder.
  if (!inPython && !dots && !/^([@~#]|\$lib|src)\//.test(written)) return undefined;
  const wanted = stemOf(dots ? posix.join(folder, path, ".") : path.replace(/^[@~#$]\w*\//, ""));
  const fits = (stem: string): boolean => {
    if (dots) return stem === wanted || (stem === "" && wanted === ".");
    // Python looks beside the file, and in the folders above it.
    return `/${stem}`.endsWith(`/${wanted}`) && (!inPython || `${folder}/`.startsWith(stem.slice(0, -wanted.length)));
  };
  return importable(from.program)
    .get(wanted === "." ? "" : posix.basename(wanted))
    ?.find((other) => other !== from && (other.family === "python") === inPython && fits(stemOf(other.path)))?.root;
}

/** What an import stands for, when that is among the sources: declarations, or a module's top level. */
export function imported(node: Node): Node[] {
  const [from, exported] = node.kids;
  if (!from) return [];
  if (node.module.family === "php") return declaredElsewhere(node, lastName(from.name));
  const root = importedRoot(node, from.name);
  if (!exported) return root ? [root] : [];
  const writes = root ? exportsOf(root, exported.name) : [];
  if (writes.length > 0) return writes;
  const submodule = importedRoot(node, from.name.replace(/(\w)$/, "$1.") + exported.name);
  const whole = exported.name === "default" ? root : submodule;
  return whole ? [whole] : [];
}

export function exportsOf(root: Node, name: string): Node[] {
  const own = variableIn(root, name)?.writes ?? [];
  return own.length > 0 ? own : starImported(root, name);
}

function starImported(root: Node, name: string): Node[] {
  return (variableIn(root, "*")?.writes ?? []).flatMap((star) => {
    const from = importedRoot(star, star.kids[0]?.name ?? "");
    return (from && variableIn(from, name)?.writes) ?? [];
  });
}

/** PHP has one namespace for the functions, classes and constants of all files. */
const phpGlobals = memoize(({ modules }: Program) => {
  const groups = new Map<string, Node[]>();
  for (const { family, nodes, root } of modules) {
    if (family !== "php") continue;
    for (const node of nodes) {
      if (node.scope !== root || node.parent?.kind !== "block") continue;
      const name =
        node.kind === "assign" ? kidsOf(node, "name")[0]?.name : /^(function|class)$/.test(node.kind) && node.name;
      if (name && !name.startsWith("$")) addTo(groups, name, node);
    }
  }
  return groups;
}, new Map<string, Node[]>());

/** The declaration of a name that its own file never declares. */
export function declaredElsewhere(node: Node, name: string): Node[] {
  const { module } = node;
  if (module.family !== "php") return starImported(module.root, name);
  const found = nearest(module, phpGlobals(module.program).get(lastName(name)) ?? []);
  return found ? [found] : [];
}

import { diffArrays } from "diff";
import { MAX_NESTING, parseJson } from "../../../core/index.ts";
import { type JsonNode, JsonOutline, nestsDeeperThan } from "../../../wire/index.ts";
import type { Change } from "./types.ts";

/** JSON whose numbers are exact. A leaf of a stream holds the values that it had in all events. */
export type JsonTree = { leaves: string[] } | { items: JsonTree[] } | { fields: Map<string, JsonTree> };

export type Difference = Pick<Change, "path" | "change" | "from" | "to">;

/** Absent for what is no JSON object or list. */
export function treeOf(json: Buffer): JsonTree | undefined {
  const value = parseJson(json.toString().trim());
  if (typeof value !== "object" || value === null || nestsDeeperThan(json, MAX_NESTING)) return undefined;
  const outline = new JsonOutline(json);
  function read(node: JsonNode): JsonTree {
    const text = json.toString("utf8", node.start, node.end);
    const children = [...outline.children(node)];
    if (text.startsWith("[")) return { items: children.map(([, child]) => read(child)) };
    if (text.startsWith("{")) return { fields: new Map(children.map(([key, child]) => [String(key), read(child)])) };
    return { leaves: [/^-?\d+$/.test(text) ? text : JSON.stringify(parseJson(text))] };
  }
  const root = outline.find([]);
  return root && read(root);
}

/** Merges the events of a stream into one tree, since a proxy may divide the same content into other events. */
export function mergeEvents(trees: JsonTree[]): JsonTree {
  const objects = trees.filter((tree) => "fields" in tree);
  const keys = new Set(objects.flatMap(({ fields }) => [...fields.keys()]));
  if (objects.length > 0) {
    return {
      fields: new Map(
        [...keys].map((key) => [key, mergeEvents(objects.flatMap(({ fields }) => fields.get(key) ?? []))]),
      ),
    };
  }
  const lists = trees.filter((tree) => "items" in tree);
  const items = lists.flatMap((list) => list.items);
  if (lists.length > 0) return { items: items.length > 0 ? [mergeEvents(items)] : [] };
  const leaves = trees.flatMap((tree) => ("leaves" in tree ? tree.leaves : []));
  const telling = leaves.filter((leaf) => leaf !== "null" && leaf !== '""');
  return { leaves: telling.length > 0 ? telling : ["null"] };
}

/** What is missing or new is named once, at its top. `from` and `to` are JSON, and not yet safe to print. */
export function differences(before: JsonTree | undefined, after: JsonTree | undefined, path = ""): Difference[] {
  if (!before) return after ? [{ path, change: "added" }] : [];
  if (!after) return [{ path, change: "dropped", from: "leaves" in before ? before.leaves[0] : undefined }];
  if ("fields" in before && "fields" in after) {
    const keys = new Set([...before.fields.keys(), ...after.fields.keys()]);
    return [...keys].flatMap((key) => differences(before.fields.get(key), after.fields.get(key), pathTo(path, key)));
  }
  if ("items" in before && "items" in after) return listDifferences(before.items, after.items, path);
  if (!("leaves" in before && "leaves" in after)) return [{ path, change: "rewritten" }];
  const [from, to] = [before, after].map(({ leaves }) => [...new Set(leaves)].join(", "));
  const [joinedBefore, joinedAfter] = [before, after].map(({ leaves }) => leaves.join("").replaceAll('""', ""));
  return from === to || joinedBefore === joinedAfter ? [] : [{ path, change: "rewritten", from, to }];
}

/** Items are paired by kind, so that one that is put in front does not make all the others look rewritten. */
function listDifferences(before: JsonTree[], after: JsonTree[], path: string): Difference[] {
  const compare = (old?: number, fresh?: number): Difference[] =>
    differences(before[old ?? -1], after[fresh ?? -1], `${path}[${old ?? fresh}]`);
  if (before.length === after.length) return before.flatMap((_, index) => compare(index, index));
  let [old, fresh] = [0, 0];
  return diffArrays(kindsOf(before, after), kindsOf(after, before)).flatMap(({ added, removed, value }) =>
    value.flatMap(() => compare(added ? undefined : old++, removed ? undefined : fresh++)),
  );
}

/** What each item is paired by: its whole content if the other list has it too, or else its role or type. */
function kindsOf(items: JsonTree[], others: JsonTree[]): string[] {
  const write = (tree?: JsonTree): string =>
    JSON.stringify(tree, (_, value) => (value instanceof Map ? [...value].sort() : value));
  const unchanged = new Set(others.map(write));
  return items.map((item) => {
    if (unchanged.has(write(item)) || !("fields" in item)) return write(item);
    return `${write(item.fields.get("role") ?? item.fields.get("type"))}`;
  });
}

/** Every leaf, with its path. */
export function leavesOf(tree: JsonTree | undefined, path = ""): { path: string; value: string }[] {
  if (!tree) return [];
  if ("leaves" in tree) return tree.leaves.map((value) => ({ path, value }));
  if ("items" in tree) return tree.items.flatMap((item, index) => leavesOf(item, `${path}[${index}]`));
  return [...tree.fields].flatMap(([key, field]) => leavesOf(field, pathTo(path, key)));
}

function pathTo(parent: string, key: string): string {
  return parent ? `${parent}.${key}` : key;
}

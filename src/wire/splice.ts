import { isObject, type JsonObject, type JsonPath } from "../core/index.ts";
import { type JsonNode, JsonOutline } from "./json-outline.ts";

export type End = "start" | "end";

export type Edit =
  /** Replaces a value, or adds a missing key at the start of its object. */
  | { op: "set"; path: JsonPath; value: unknown }
  /** Adds text to a string, or items to an array. */
  | { op: "extend"; path: JsonPath; at: End; value: string | unknown[] }
  /** Replaces a part of a string. */
  | Replacement;

type Replacement = { op: "replace"; path: JsonPath; span: readonly [start: number, end: number]; value: string };

interface Patch {
  start: number;
  end: number;
  text: string;
}

/**
 * Changes valid JSON and leaves every other byte as it was. Parsing and writing it again would round integers above
 * 2^53 and disturb signed blocks. Edits must not overlap.
 */
export function splice(json: Buffer, edits: readonly Edit[]): Buffer {
  if (edits.length === 0) return json;
  const outline = new JsonOutline(json);
  const filled = new Set<JsonNode>();
  const needsComma = (container: JsonNode): boolean => {
    const wasEmpty = outline.children(container).size === 0 && !filled.has(container);
    filled.add(container);
    return !wasEmpty;
  };
  const insert = (container: JsonNode, at: End, text: string): Patch => {
    const isEmpty = outline.children(container).size === 0;
    const comma = needsComma(container) ? "," : "";
    return at === "start" && !isEmpty ? inside(container, at, text + comma) : inside(container, at, comma + text);
  };

  const patches = asWholeStrings(json, outline, edits).map((edit): Patch => {
    const node = outline.find(edit.path);
    const text = JSON.stringify(edit.value);
    if (node && edit.op === "set") return { ...node, text };
    if (node && edit.op === "extend") {
      const inner = text.slice(1, -1);
      return typeof edit.value === "string" || inner === ""
        ? inside(node, edit.at, inner)
        : insert(node, edit.at, inner);
    }
    const parent = edit.op === "set" && outline.find(edit.path.slice(0, -1));
    if (!parent || json.toString("latin1", parent.start, parent.start + 1) !== "{")
      throw new Error(`The JSON has nothing at ${edit.path.join(".")}`);
    return insert(parent, "start", `${JSON.stringify(edit.path.at(-1))}:${text}`);
  });

  const chunks: Buffer[] = [];
  let copied = 0;
  for (const patch of patches.sort((a, b) => a.start - b.start || a.end - b.end)) {
    chunks.push(json.subarray(copied, patch.start), Buffer.from(patch.text));
    copied = patch.end;
  }
  return Buffer.concat([...chunks, json.subarray(copied)]);
}

/** Makes one edit of all the replacements in a string. */
function asWholeStrings(json: Buffer, outline: JsonOutline, edits: readonly Edit[]): Exclude<Edit, Replacement>[] {
  const byString = new Map<string, Replacement[]>();
  for (const edit of edits.filter((each) => each.op === "replace").sort((a, b) => a.span[0] - b.span[0])) {
    const key = edit.path.join();
    byString.get(key)?.push(edit) ?? byString.set(key, [edit]);
  }
  const whole = [...byString.values()].map((parts) => {
    const path = parts[0]?.path ?? [];
    const node = outline.find(path);
    const text: string = node ? JSON.parse(json.toString("utf8", node.start, node.end)) : "";
    const changed = parts.map(({ span, value }, at) => text.slice(parts[at - 1]?.span[1] ?? 0, span[0]) + value);
    return { op: "set" as const, path, value: changed.join("") + text.slice(parts.at(-1)?.span[1]) };
  });
  return [...edits.filter((each) => each.op !== "replace"), ...whole];
}

function inside(node: JsonNode, at: End, text: string): Patch {
  const position = at === "start" ? node.start + 1 : node.end - 1;
  return { start: position, end: position, text };
}

export function valueAt(body: JsonObject, path: JsonPath): unknown {
  return path.reduce<unknown>(
    (value, key) => (isObject(value) || Array.isArray(value) ? (value as JsonObject)[key] : undefined),
    body,
  );
}

/** Adds a paragraph to content that may be a string, a list of parts of type `partType`, or missing. */
export function addParagraph(body: JsonObject, path: JsonPath, at: End, text: string, partType = "text"): Edit {
  const content = valueAt(body, path);
  if (Array.isArray(content)) return { op: "extend", path, at, value: [{ type: partType, text }] };
  const spaced = at === "start" ? `${text}\n\n` : `\n\n${text}`;
  if (typeof content === "string") return { op: "extend", path, at, value: spaced };
  if (content === undefined || content === null) return { op: "set", path, value: text };
  // Lenient servers take an object where a string belongs. Its data must survive.
  const data = JSON.stringify(content);
  return { op: "set", path, value: at === "start" ? spaced + data : data + spaced };
}

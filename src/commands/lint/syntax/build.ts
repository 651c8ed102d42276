import { Node, pathOf } from "./tree.ts";

/** `object[key]`. */
export function indexed(object: Node | undefined, key: Node | undefined): Node {
  if (key?.kind === "slice") return new Node("slice", "", [object, key.kids[0]]);
  const isFixed = key?.kind === "literal" || (key?.kind === "text" && key.kids.length === 0);
  return isFixed ? new Node("member", key.name, [object]) : new Node("index", "", [object, key]);
}

export function call(callee: Node | undefined, values: readonly (Node | undefined)[]): Node {
  return new Node("call", pathOf(callee), [callee ?? new Node("name"), ...values]);
}

export function field(key: Node | undefined, value: Node | undefined): Node {
  const name = key?.kind === "text" || key?.kind === "literal" ? key.name : pathOf(key);
  return new Node("field", name, [value ?? new Node("literal", "null")]);
}

/** A string from its parts: the plain ones as they are, and nodes for the holes. */
export function text(parts: readonly (string | Node | undefined)[]): Node {
  const words = parts.map((part) => (typeof part === "string" ? part : "{}")).join("");
  return new Node(
    "text",
    words,
    parts.filter((part) => typeof part !== "string"),
  );
}

import { COLON, COMMA, closes, type JsonPath, JsonScanner, OPEN_OBJECT, opens, SPACE } from "../core/index.ts";

/** The byte range of one JSON value. */
export interface JsonNode {
  start: number;
  end: number;
}

/** Finds where values sit in the bytes of valid JSON, reading only the containers that are asked for. */
export class JsonOutline {
  readonly #json: Buffer;
  readonly #root: JsonNode;
  readonly #children = new Map<JsonNode, Map<string | number, JsonNode>>();

  constructor(json: Buffer) {
    this.#json = json;
    const start = json.findIndex(opens);
    this.#root = { start, end: json.findLastIndex(closes) + 1 };
  }

  find(path: JsonPath): JsonNode | undefined {
    return path.reduce<JsonNode | undefined>((node, key) => node && this.children(node).get(key), this.#root);
  }

  /** By key or index. Of two equal keys the last wins, as in `JSON.parse`. */
  children(container: JsonNode): Map<string | number, JsonNode> {
    const known = this.#children.get(container);
    if (known) return known;
    const json = this.#json;
    const parts = opens(json[container.start]) ? partsOf(json, container) : [];
    const children = new Map<string | number, JsonNode>();
    for (const [index, node] of parts.entries()) {
      const key = parts[index - 1];
      if (json[container.start] !== OPEN_OBJECT) children.set(index, node);
      else if (key && index % 2 === 1) children.set(JSON.parse(json.toString("utf8", key.start, key.end)), node);
    }
    this.#children.set(container, children);
    return children;
  }
}

/** The items of an array, or the keys and values of an object by turns. */
function partsOf(json: Buffer, container: JsonNode): JsonNode[] {
  const scanner = new JsonScanner();
  const parts: JsonNode[] = [];
  const inside = container.start + 1;
  let start: number | undefined;
  scanner.scan(json.subarray(inside, container.end), (byte, offset) => {
    const isLast = scanner.depth < 0;
    const endsPart = isLast || (scanner.depth === 0 && (byte === COMMA || byte === COLON));
    if (!endsPart) start ??= inside + offset;
    else if (start !== undefined) {
      let end = inside + offset;
      while ((json[end - 1] ?? 0) <= SPACE) end--;
      parts.push({ start, end });
      start = undefined;
    }
    return isLast;
  });
  return parts;
}

/** Whether containers nest more than `limit` deep. It needs no valid JSON and no recursion. */
export function nestsDeeperThan(json: Buffer, limit: number): boolean {
  const scanner = new JsonScanner();
  return scanner.scan(json, () => scanner.depth > limit);
}

import type { JsonPath } from "../core/index.ts";

/** The byte range of one JSON value. */
export interface JsonNode {
  start: number;
  end: number;
}

export const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const NEAR = 64;
const OPEN_OBJECT = 0x7b;

export const opens = (byte: number | undefined): boolean => byte === OPEN_OBJECT || byte === 0x5b;
export const closes = (byte: number | undefined): boolean => byte === 0x7d || byte === 0x5d;
/** White space, commas and colons: all that stands between values. */
const separates = (byte: number | undefined): boolean =>
  byte !== undefined && (byte <= 0x20 || byte === 0x2c || byte === 0x3a);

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
    const children = new Map<string | number, JsonNode>();
    this.#children.set(container, children);
    if (!opens(json[container.start])) return children;

    let position = container.start + 1;
    const next = (): JsonNode | undefined => {
      while (separates(json[position])) position++;
      if (position >= container.end - 1) return undefined;
      const start = position;
      position = endOfValue(json, start);
      return { start, end: position };
    };
    for (let node = next(); node; node = next()) {
      if (json[container.start] !== OPEN_OBJECT) children.set(children.size, node);
      else children.set(JSON.parse(json.toString("utf8", node.start, node.end)), next() ?? node);
    }
    return children;
  }
}

/** Whether containers nest more than `limit` deep. It needs no valid JSON and no recursion. */
export function nestsDeeperThan(json: Buffer, limit: number): boolean {
  let depth = 0;
  for (let position = 0; position < json.length; position++) {
    const byte = json[position];
    if (byte === QUOTE) position = endOfString(json, position) - 1;
    else if (closes(byte)) depth--;
    else if (opens(byte) && ++depth > limit) return true;
  }
  return false;
}

function endOfValue(json: Buffer, start: number): number {
  if (json[start] === QUOTE) return endOfString(json, start);
  let position = start;
  if (!opens(json[start])) {
    while (position < json.length && !separates(json[position]) && !closes(json[position])) position++;
    return position;
  }
  let depth = 0;
  do {
    const byte = json[position];
    position = byte === QUOTE ? endOfString(json, position) : position + 1;
    if (opens(byte)) depth++;
    else if (closes(byte)) depth--;
  } while (depth > 0 && position < json.length);
  return position;
}

export function endOfString(json: Buffer, start: number): number {
  // Most strings are short, and `indexOf` is slow to start.
  let position = start + 1;
  for (let limit = Math.min(json.length, position + NEAR); position < limit; position++) {
    if (json[position] === QUOTE) return position + 1;
    if (json[position] === BACKSLASH) limit = Math.min(json.length, ++position + NEAR);
  }
  for (let quote = json.indexOf(QUOTE, position); quote !== -1; quote = json.indexOf(QUOTE, quote + 1)) {
    let backslashes = 0;
    while (json[quote - 1 - backslashes] === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return json.length;
}

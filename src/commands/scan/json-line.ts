import { asObject, isObject, MAX_NESTING, parseJson } from "../../core/index.ts";

/** The row that a line of JSON Lines holds, or `undefined` for a line that must be read byte by byte. */
export function rowOnLine(line: string): unknown {
  const value = line.trimEnd().endsWith("}") ? parseJson(line) : undefined;
  const isHar = asObject(asObject(value).log).entries !== undefined;
  return isHar || !nestsWithin(value, MAX_NESTING) ? undefined : value;
}

function nestsWithin(value: unknown, levels: number): boolean {
  const children = Array.isArray(value) ? value : isObject(value) ? Object.values(value) : undefined;
  return !children || (levels > 0 && children.every((child) => nestsWithin(child, levels - 1)));
}

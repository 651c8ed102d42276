import { isObject, type JsonObject } from "../../core/index.ts";

// Gemini reads protobuf JSON: a key may be camelCase or snake_case, and a list of one may be the bare item.

const snakeCases = new Map<string, string>();

export function keyOf(object: JsonObject, camelCase: string): string {
  const snakeCase = snakeCases.get(camelCase) ?? camelCase.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  snakeCases.set(camelCase, snakeCase);
  return snakeCase in object ? snakeCase : camelCase;
}

export function field(object: JsonObject, camelCase: string): unknown {
  return object[keyOf(object, camelCase)];
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : isObject(value) ? [value] : [];
}

import { isObject } from "../../../core/index.ts";
import type { Scenario } from "./scenario.ts";

const PLACEHOLDER = /\{([A-Za-z][\w-]*)\}/g;

export type Values = Map<string, unknown>;

export function valuesOf({ prompt = "", system = "", history = [] }: Scenario): Values {
  return new Map(Object.entries({ prompt, system, history }));
}

/** The names in braces, anywhere in a JSON value. */
export function placeholdersIn(value: unknown): string[] {
  return Array.from(JSON.stringify(value).matchAll(PLACEHOLDER), ([, name = ""]) => name);
}

/** In one pass, so that a value which holds braces stays as it is. Unknown names stay too: they may be code. */
export function fill(template: string, values: Values, encode = (text: string, _name: string): string => text): string {
  return template.replace(PLACEHOLDER, (written, name: string) => {
    const value = values.get(name);
    return value === undefined ? written : encode(textOf(value), name);
  });
}

/** `{history}` alone becomes the list itself. */
export function fillJson(template: unknown, values: Values): unknown {
  if (typeof template === "string") return template === "{history}" ? values.get("history") : fill(template, values);
  if (Array.isArray(template)) return template.map((each) => fillJson(each, values));
  if (!isObject(template)) return template;
  return Object.fromEntries(Object.entries(template).map(([key, each]) => [key, fillJson(each, values)]));
}

export function textOf(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value ?? null);
}

/** A key of `fixtures` or `faults` is a URL, or else a tool's name. */
export function isUrl(key: string): boolean {
  return /^https?:\/\//.test(key) && URL.canParse(key);
}

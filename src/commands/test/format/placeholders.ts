import { isObject } from "../../../core/index.ts";
import { fill, type Values } from "../../../harness/index.ts";
import type { Scenario } from "./scenario.ts";

export function valuesOf({ prompt = "", system = "", history = [] }: Scenario): Values {
  return new Map(Object.entries({ prompt, system, history }));
}

/** `{history}` alone becomes the list itself. */
export function fillJson(template: unknown, values: Values): unknown {
  if (typeof template === "string") return template === "{history}" ? values.get("history") : fill(template, values);
  if (Array.isArray(template)) return template.map((each) => fillJson(each, values));
  if (!isObject(template)) return template;
  return Object.fromEntries(Object.entries(template).map(([key, each]) => [key, fillJson(each, values)]));
}

/** A key of `fixtures` or `faults` is a URL, or else a tool's name. */
export function isUrl(key: string): boolean {
  return /^https?:\/\//.test(key) && URL.canParse(key);
}

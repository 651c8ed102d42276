import { isObject } from "../../core/index.ts";
import type { ToolKind } from "../steps/purpose.ts";
import { broken, type Failure } from "./failure.ts";
import { type Content, parseStructure } from "./unwrap.ts";

/** What a good result of one tool looks like. */
export interface ToolContract {
  /** What the tool is for, where its name and arguments would mislead. */
  kind?: ToolKind;
  /** Never judge this tool. */
  exempt?: boolean;
  /** An empty result is good, whatever else the contract asks for. */
  allowEmpty?: boolean;
  mustMatch?: RegExp;
  mustNotMatch?: RegExp;
  /** The result is a JSON object with these keys, or a list of such objects. */
  requiredKeys?: string[];
  /** In characters, not counting wrappers or the white space at either end. */
  minLength?: number;
}

export interface ToolSettings extends ToolContract {
  /** By id, the rules that say nothing about this tool. */
  rules?: Record<string, "off">;
}

/** The contract under a tool's own name, or else under the longest pattern that fits it. `*` stands for any text. */
export function contractFor(contracts: Record<string, ToolSettings> = {}, name = ""): ToolContract | undefined {
  // Silencing a rule for one tool must not take away the contract that a pattern gives it.
  const isContract = (key: string): boolean => Object.keys(contracts[key] ?? {}).join() !== "rules";
  if (Object.hasOwn(contracts, name) && isContract(name)) return contracts[name];
  const [longest] = Object.keys(contracts)
    .filter((pattern) => namesTool(pattern, name) && isContract(pattern))
    .sort((a, b) => b.length - a.length);
  return longest === undefined ? undefined : contracts[longest];
}

export function namesTool(pattern: string, name: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return pattern === name;
  let at = first.length;
  for (const part of rest) {
    at = name.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return name.startsWith(first) && name.slice(at).endsWith(last);
}

/** Users write a contract with either the whole result or its content in mind, so both are tried. */
export function breachOf(whole: string, content: Content, contract: ToolContract): Failure | undefined {
  const { mustMatch, mustNotMatch, requiredKeys, minLength = 0 } = contract;
  // Unlike `test`, `search` keeps no state in a pattern that has the g flag.
  const holder = (pattern: RegExp): string | undefined =>
    [content.text, whole].find((text) => text.search(pattern) >= 0);
  const breach = (reason: string, seen = content.text): Failure => broken("contract", reason, seen);

  const forbidden = mustNotMatch && holder(mustNotMatch);
  if (mustNotMatch && forbidden !== undefined) {
    return breach("it matches the contract's mustNotMatch", forbidden.slice(forbidden.search(mustNotMatch)));
  }
  if (mustMatch && holder(mustMatch) === undefined) return breach("it does not match the contract's mustMatch");
  if (content.text.length < minLength) return breach("it is shorter than the contract's minLength");
  if (!requiredKeys?.length || hasKeys(content.value, requiredKeys)) return undefined;
  const held = [content.text, whole.trim()].some((text) => hasKeys(parseStructure(text), requiredKeys));
  return held ? undefined : breach("it lacks one of the contract's requiredKeys");
}

/** Whether meeting the contract proves that a result is good. */
export function vouches({ mustMatch, requiredKeys }: ToolContract): boolean {
  return mustMatch !== undefined || Boolean(requiredKeys?.length);
}

function hasKeys(value: unknown, keys: string[]): boolean {
  const records: unknown[] = Array.isArray(value) ? value : [value];
  return records.every((record) => isObject(record) && keys.every((key) => Object.hasOwn(record, key)));
}

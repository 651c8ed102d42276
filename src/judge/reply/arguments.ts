import { isBlank, isObject, JsonScanner, parseJson, type Tool, type ToolCall } from "../../core/index.ts";
import { OverBudget } from "../rule.ts";
import { type Allowance, schemaErrors } from "./schema.ts";

export const UNCHECKED = "the tool's own schema is invalid, so they could not be checked";

/** A step takes a few microseconds, and most calls need less than one for each character. */
const BASE_STEPS = 5000;
const STEPS_PER_CHARACTER = 50;

/** For all the calls of one reply. */
export function allowanceFor(calls: ToolCall[], isHurried = false): Allowance {
  const characters = isHurried ? 0 : calls.reduce((sum, call) => sum + call.arguments.length, 0);
  return { steps: BASE_STEPS + STEPS_PER_CHARACTER * characters };
}

/** What is wrong with a call's arguments, in words that quote none of them. */
export function argumentProblem(call: ToolCall, tool: Tool | undefined, allowance: Allowance): string | undefined {
  if (call.freeForm) return undefined;
  const value = isBlank(call.arguments) ? {} : parseJson(call.arguments);
  if (value === undefined) return "they are not valid JSON";
  if (!isObject(value)) return "they are not a JSON object";
  if (!isObject(tool?.parameters)) return undefined;
  try {
    const errors = schemaErrors(value, tool.parameters, allowance);
    // The place of a `false` schema is named after the model's own key.
    const last = errors.findLast(({ keyword }) => keyword !== "false");
    return last && `they break the schema at ${last.keywordLocation}`;
  } catch (error) {
    if (error instanceof OverBudget) throw error;
    return UNCHECKED;
  }
}

/** Whether the arguments stop inside a string or with brackets open. */
export function isCutShort({ arguments: json, freeForm }: ToolCall): boolean {
  if (freeForm || !/^\s*\{/.test(json) || parseJson(json) !== undefined) return false;
  const scanner = new JsonScanner();
  scanner.scan(Buffer.from(json));
  // A stray quote also leaves a string open, but then the text still ends as an object does.
  return scanner.inString ? !json.trimEnd().endsWith('"}') : scanner.depth > 0;
}

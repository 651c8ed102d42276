import { type Schema, Validator } from "@cfworker/json-schema";
import { isBlank, isObject, JsonScanner, parseJson, type Tool, type ToolCall } from "../../core/index.ts";

export const UNCHECKED = "the tool's own schema is invalid, so they could not be checked";

// Resent tools share their schemas.
const validators = new WeakMap<object, Validator>();

/** What is wrong with a call's arguments, in words that quote none of them. */
export function argumentProblem(call: ToolCall, tool: Tool | undefined): string | undefined {
  if (call.freeForm) return undefined;
  const value = isBlank(call.arguments) ? {} : parseJson(call.arguments);
  if (value === undefined) return "they are not valid JSON";
  if (!isObject(value)) return "they are not a JSON object";
  if (!isObject(tool?.parameters)) return undefined;
  try {
    const validator = validators.get(tool.parameters) ?? new Validator(portable(tool.parameters), "2020-12");
    validators.set(tool.parameters, validator);
    const { errors } = validator.validate(value);
    // The place of a `false` schema is named after the model's own key.
    const last = errors.findLast(({ keyword }) => keyword !== "false");
    return last && `they break the schema at ${last.keywordLocation}`;
  } catch {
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

/**
 * A copy, because the validator writes to its schema. Gemini's spellings become JSON Schema's. Patterns, formats
 * and `uniqueItems` go, since they could take any time.
 */
function portable(schema: object): Schema {
  return JSON.parse(JSON.stringify(schema), (key, value: unknown) => {
    if (typeof value === "string") {
      return key === "pattern" || key === "format" ? undefined : key === "type" ? value.toLowerCase() : value;
    }
    if (key === "uniqueItems" && value === true) return undefined;
    if (key === "patternProperties") return { "": true };
    const isNullable = isObject(value) && value.nullable === true && typeof value.type === "string";
    return isNullable ? { ...value, type: [value.type, "null"] } : value;
  });
}

import { dereference, type OutputUnit, type Schema, validate } from "@cfworker/json-schema";
import { asArray, asObject, isObject, type JsonObject } from "../../core/index.ts";
import { OverBudget } from "../rule.ts";

/** How many more times a value may be held against a part of a schema. */
export interface Allowance {
  steps: number;
}

type Check = (value: unknown, allowance: Allowance) => OutputUnit[];

// Resent tools share their schemas.
const checks = new WeakMap<object, Check>();

/** Throws `OverBudget` once the allowance is spent, and another error for a schema that is invalid. */
export function schemaErrors(value: unknown, schema: object, allowance: Allowance): OutputUnit[] {
  const check = checks.get(schema) ?? compile(schema);
  checks.set(schema, check);
  return check(value, allowance);
}

function compile(given: object): Check {
  const schema = portable(given);
  const parts = dereference(schema);
  let left: Allowance;
  for (const part of new Set(Object.values(parts))) {
    if (typeof part === "boolean") continue;
    const { $recursiveAnchor, enum: choices, required, properties } = part;
    const cost =
      1 + (asArray(choices).length + asArray(required).length + Object.keys(asObject(properties)).length) / 8;
    // The validator has no limit of its own, but reads this keyword each time that it enters a part.
    Object.defineProperty(part, "$recursiveAnchor", {
      get() {
        left.steps -= cost;
        if (left.steps < 0) throw new OverBudget();
        return $recursiveAnchor;
      },
    });
  }
  return (value, allowance) => {
    left = allowance;
    return validate(value, schema, "2020-12", parts).errors;
  };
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
    if (!isObject(value)) return value;
    if (key === "properties") return tagsFirst(value);
    return value.nullable === true && typeof value.type === "string" ? { ...value, type: [value.type, "null"] } : value;
  });
}

/** The validator leaves an object at its first wrong property. So a union's wrong branches end before they recurse. */
function tagsFirst(properties: JsonObject): JsonObject {
  const tags = Object.entries(properties).filter(([, part]) => isObject(part) && ("const" in part || "enum" in part));
  return { ...Object.fromEntries(tags), ...properties };
}

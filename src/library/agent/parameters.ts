import { type Schema, Validator } from "@cfworker/json-schema";
import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import { type JsonObject, messageOf, UsageError } from "../../core/index.ts";
import { describeIssues } from "../tools/contract.ts";
import type { AgentTool } from "../tools/tool.ts";

export type Validation = { input: unknown } | { problem: string };

/** A tool's parameters as the model is told them, and as they are enforced. */
export interface Parameters {
  jsonSchema: JsonObject;
  validate(input: unknown): Validation | Promise<Validation>;
}

export function parametersOf({ name, parameters }: AgentTool): Parameters {
  try {
    const isStandard = "~standard" in parameters;
    return isStandard ? fromStandard(parameters as StandardSchemaV1 & StandardJSONSchemaV1) : fromJson(parameters);
  } catch (error) {
    throw new UsageError(`runAgent: the parameters of ${name} cannot be used: ${messageOf(error)}.`);
  }
}

function fromStandard({ "~standard": standard }: StandardSchemaV1 & StandardJSONSchemaV1): Parameters {
  if (!standard.jsonSchema) throw new Error("this Standard Schema cannot give a JSON Schema. Pass one instead");
  return {
    jsonSchema: forModel(standard.jsonSchema.input({ target: "draft-2020-12" })),
    async validate(input) {
      const result = await standard.validate(input);
      return result.issues ? { problem: describeIssues(result.issues) } : { input: result.value };
    },
  };
}

/** Unlike `bad-tool-arguments`, which must distrust a request's schema, this enforces patterns and formats too. */
function fromJson(schema: JsonObject): Parameters {
  // The validator writes to its schema.
  const validator = new Validator(JSON.parse(JSON.stringify(schema)) as Schema, "2020-12");
  return {
    jsonSchema: forModel(schema),
    validate(input) {
      const last = validator.validate(input).errors.at(-1);
      return last ? { problem: `${last.instanceLocation}: ${last.error}` } : { input };
    },
  };
}

/** Some providers refuse a `$schema`. */
function forModel({ $schema: _, ...schema }: JsonObject): JsonObject {
  if (schema.type !== "object") throw new Error('they must describe an object, with type: "object"');
  return schema;
}

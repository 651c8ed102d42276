import {
  argumentsOf,
  closest,
  decoratorsOf,
  every,
  fieldOf,
  isCall,
  kidsOf,
  lastName,
  type Module,
  type Node,
  type Program,
  pathOf,
  receiverOf,
  within,
} from "../syntax/tree.ts";
import { functionsOf, wrappedFunctionsOf } from "./calls.ts";
import { flowOf, staticTextOf } from "./flow.ts";
import { explore, memoize } from "./memoize.ts";
import { memberOf, valuesOf } from "./values.ts";
import { readsOf } from "./variables.ts";

/** A tool as the model is told of it. */
export interface ToolDefinition {
  at: Node;
  name: string;
  /** Absent when the source does not show it. */
  description: string | undefined;
  /** What declares its parameters. */
  schema: Node[];
  /** The functions that the definition itself gives. */
  functions: Node[];
}

const DECORATOR =
  /(^|\.)(tool|tool_plain|function_tool|beta_tool|beta_async_tool|kernel_function|ai_function|call_tool|McpTool|AsTool)$/;
const FACTORY =
  /(^|\.)(tool|registerTool|addTool|(create|define|dynamic|beta|betaZod|function_?)Tool|function_tool|(Dynamic|Structured|DynamicStructured|Function)Tool|Tool\.from_(function|defaults)|\w+Tool\.from_(function|defaults)|FunctionDeclaration|zodFunction)$/i;
const SCHEMA_KEY = /^(parameters|input_?schema|args_schema|schema|inputs|parametersJsonSchema)$/i;
const RUN_KEY = /^(execute|func|fn|function|coroutine|handler|run|invoke|callback)$/;
const RUN_METHODS = ["_run", "_arun", "forward", "_call", "execute", "run", "handle", "__invoke"];

function textIn(node: Node | undefined): string | undefined {
  // Pydantic wraps a default in `Field(…)`.
  const inner = node && isCall(node, /Field$/) ? (fieldOf(node, /^default$/) ?? node.kids[1]) : node;
  return staticTextOf(inner) || undefined;
}

function paramsOf(functions: Node[]): Node[] {
  return functions.flatMap((fn) => kidsOf(fn, "param"));
}

function docstringOf(fn: Node | undefined): string | undefined {
  const first = fn?.kids.at(-1)?.kids[0];
  return first?.kind === "text" ? first.name : undefined;
}

/** The name of the variable or key that a definition is stored under. */
function labelOf({ parent }: Node): string {
  if (parent?.kind === "call") return labelOf(parent);
  return parent?.kind === "field" ? parent.name : parent?.kind === "assign" ? lastName(pathOf(parent.kids[0])) : "";
}

/** The commands of a chat bot or a CLI have a name, a description and a function too, but are not called tools. */
function isKeptAsTool(object: Node): boolean {
  const uses = [object, ...(object.parent?.kind === "assign" ? readsOf(object.parent) : [])];
  const holders = uses.flatMap((use) => [
    use,
    use.parent,
    use.parent?.kind === "field" ? use.parent.parent : undefined,
  ]);
  return holders.some((holder) => holder && /tools?$/i.test(labelOf(holder)));
}

function fromObject(object: Node): ToolDefinition | undefined {
  const description = fieldOf(object, /^description$/);
  const schema = fieldOf(object, SCHEMA_KEY);
  const name = textIn(fieldOf(object, /^name$/));
  const functions = wrappedFunctionsOf(fieldOf(object, RUN_KEY));
  const isFunction = object.parent?.name === "function" || staticTextOf(fieldOf(object, /^type$/)) === "function";
  const hasToolSchema =
    fieldOf(object, /^input_?schema$/i) ||
    (schema && valuesOf(schema).some((value) => fieldOf(value, /^properties$/) || /^z\./.test(value.name)));
  const isTool =
    (isFunction && name) ||
    (description && hasToolSchema && (name || functions.length > 0)) ||
    (description && name && functions.length > 0 && isKeptAsTool(object));
  if (!isTool || isCall(object.parent, FACTORY) || isCall(object.parent, /createStep|createWorkflow/)) return undefined;
  return {
    at: object,
    name: name ?? labelOf(object),
    description: description ? textIn(description) : "",
    schema: schema ? [schema] : paramsOf(functions),
    functions,
  };
}

/** Prism's `Tool::as(name)->for(description)->withStringParameter(…)->using(function)`. */
function fromBuilder(call: Node): ToolDefinition | undefined {
  const chain = explore([call], (link) => [receiverOf(link)]).filter(({ kind }) => kind === "call");
  const given = (method: RegExp): Node[] => chain.filter(({ name }) => method.test(name)).flatMap(argumentsOf);
  const [name] = given(/(^|\.)as$/);
  if (!name || call.parent?.kind === "member") return undefined;
  const [run] = given(/\.using$/);
  const owner = run?.name === "this" ? closest(call, "class") : undefined;
  const functions = owner ? memberOf(owner, "__invoke") : functionsOf(run);
  const schema = [...given(/Parameter$/), ...paramsOf(functions)];
  return { at: call, name: name.name, description: textIn(given(/\.for$/)[0]), schema, functions };
}

function fromFactory(call: Node): ToolDefinition | undefined {
  if (call.module.family === "php" && /\.for\./.test(call.name)) return fromBuilder(call);
  if (!FACTORY.test(call.name) || call.parent?.kind === "decorator") return undefined;
  const values = argumentsOf(call);
  const holders = [call, ...kidsOf(call, "object")];
  const setting = (key: RegExp): Node | undefined => holders.map((holder) => fieldOf(holder, key)).find(Boolean);
  const functions = [setting(RUN_KEY), ...values.filter(({ kind }) => kind !== "field")].flatMap(wrappedFunctionsOf);
  const [first, second] = kidsOf(call, "text");
  const description = textIn(setting(/^description$/) ?? second) ?? docstringOf(functions[0]);
  if (functions.length === 0 && !description) return undefined;
  const schema = setting(SCHEMA_KEY) ?? kidsOf(call, "object").find((object) => !fieldOf(object, /^description$/));
  const name =
    textIn(setting(/^(name|id)$/) ?? first) ??
    (functions[0]?.parent?.kind === "block" ? functions[0].name : labelOf(call));
  return {
    at: call,
    name,
    description,
    schema: schema ? [schema] : paramsOf(functions),
    functions,
  };
}

/** A function as its own definition: its name, docstring and params. */
export function fromFunction(fn: Node, decorator?: Node): ToolDefinition {
  const stated = decorator && fieldOf(decorator, /^description/);
  return {
    at: fn,
    name: fn.name,
    description: stated ? textIn(stated) : docstringOf(fn),
    schema: kidsOf(fn, "param"),
    functions: [fn],
  };
}

function fromDecorated(fn: Node): ToolDefinition | undefined {
  const decorator = decoratorsOf(fn).find((one) => DECORATOR.test(pathOf(one)));
  return decorator && fromFunction(fn, decorator);
}

function fromClass(owner: Node): ToolDefinition | undefined {
  if (!/Tool(Interface)?\b/.test(owner.type)) return undefined;
  const setting = (key: string): Node | undefined =>
    memberOf(owner, key)
      .map(({ kids }) => kids.at(-1))
      .find(Boolean);
  const functions = kidsOf(owner, "function").filter(({ name }) => RUN_METHODS.includes(name));
  const schema = ["args_schema", "inputs", "schema"].flatMap((key) => setting(key) ?? []);
  return {
    at: owner,
    name: textIn(setting("name")) ?? owner.name,
    description: textIn(setting("description")),
    schema: schema.length > 0 ? schema : paramsOf(functions),
    functions,
  };
}

const READERS: Partial<Record<Node["kind"], (node: Node) => ToolDefinition | undefined>> = {
  object: fromObject,
  call: fromFactory,
  function: fromDecorated,
  class: fromClass,
};

export const definitionsIn = memoize(
  (module: Module) =>
    every(module, "object", "call", "function", "class").flatMap((node) => READERS[node.kind]?.(node) ?? []),
  [],
);

export function definitionsOf({ modules }: Program): ToolDefinition[] {
  return modules.flatMap(definitionsIn);
}

/** The names of a tool's parameters, and what is said of them. */
export function parametersOf({ schema }: ToolDefinition): { names: string[]; words: string } {
  const parts = explore(schema, (node) =>
    node.kind === "name" ? valuesOf(node) : node.kind === "function" ? [] : node.kids,
  );
  // In JavaScript a tool is given one object, as in `execute({ url })`.
  const [input] = schema;
  const uses = input?.kind === "param" && input.module.family === "js" ? flowOf(input, { exact: true }) : [];
  const names = [
    ...parts.flatMap(({ kind, name }) => (kind === "param" || kind === "field" ? [name.replace("$", "")] : [])),
    ...uses.flatMap(({ parent }) => (parent?.kind === "member" ? [parent.name] : [])),
  ];
  const texts = parts.flatMap((part) =>
    part.kind === "text" ? within(part).map(({ name }) => name) : part.kind === "param" ? [part.type] : [],
  );
  return { names, words: texts.join(" ") };
}

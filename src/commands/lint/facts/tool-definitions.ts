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
import { statedBy } from "./tool-members.ts";
import { memberOf, resultsOf, valuesOf, withBases } from "./values.ts";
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
const RUN_METHOD = /^_?a?(run|execute|call|invoke|forward|handler?)(_?async)?$|^__(call__|invoke)$/i;
const MEMBER_SCHEMA_KEY = /^((param(eter)?s?|arg(ument)?s|input|json)_)?schema$|^(param(eter)?s|inputs)$/;
const SPEC_KEY = /(^|_)(specs?|specification|definitions?|declaration|schema|metadata|manifest|info|function|tool)$/;

function textIn(node: Node | undefined): string | undefined {
  // Pydantic wraps a default in `Field(…)`.
  const inner = node && isCall(node, /Field$/) ? (fieldOf(node, /^default$/) ?? node.kids[1]) : node;
  const getters = functionsOf(inner).flatMap(resultsOf);
  return (getters.length > 0 ? getters : [inner]).map(staticTextOf).join(" ") || undefined;
}

function paramsOf(functions: Node[]): Node[] {
  return functions.flatMap((fn) => kidsOf(fn, "param"));
}

function docstringOf(fn: Node | undefined): string | undefined {
  const first = fn?.kids.at(-1)?.kids[0];
  return first?.kind === "text" ? first.name : undefined;
}

/** The name of the variable or key that a definition is stored under. */
export function labelOf({ parent }: Node): string {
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

/** JSON Schema, or a schema of zod, TypeBox, Valibot or Pydantic. */
function isToolSchema(schema: Node): boolean {
  return valuesOf(schema).some(
    (value) =>
      fieldOf(value, /^properties$/) ||
      isCall(value, /^z\.|\.object$|json_?schema$/i) ||
      (value.kind === "class" && /BaseModel/.test(value.type)),
  );
}

/** The call that an object is given to says what it is: a tool, or a step of a workflow. */
function isReadByCall({ parent }: Node): boolean {
  return isCall(parent, FACTORY) || isCall(parent, /createStep|createWorkflow/);
}

function fromObject(object: Node): ToolDefinition | undefined {
  const description = fieldOf(object, /^description$/);
  const schema = fieldOf(object, SCHEMA_KEY);
  const name = textIn(fieldOf(object, /^name$/));
  const functions = wrappedFunctionsOf(fieldOf(object, RUN_KEY));
  const isFunction = object.parent?.name === "function" || staticTextOf(fieldOf(object, /^type$/)) === "function";
  const hasToolSchema = fieldOf(object, /^input_?schema$/i) || (schema && isToolSchema(schema));
  const isTool =
    (isFunction && name) ||
    (description && hasToolSchema && (name || functions.length > 0)) ||
    (description && name && functions.length > 0 && isKeptAsTool(object));
  if (!isTool || isReadByCall(object)) return undefined;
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

/** The definitions that a class or an object gives of itself, as under `spec` or from `getDefinition()`. */
function specsOf(holder: Node): ToolDefinition[] {
  const parts = explore(statedBy(holder, SPEC_KEY), (node) =>
    node.kind === "list" ? node.kids : [...valuesOf(node), fieldOf(node, /^function$/)],
  );
  const specs = parts.flatMap((part) => (part.kind === "object" ? (fromObject(part) ?? []) : []));
  // An agent holds definitions too, and offers them to a model.
  const isAgent = (): boolean =>
    within(holder).some(({ kind, name }) => kind === "field" && /^(tools|functions)$/.test(name));
  return specs.length > 0 && isAgent() ? [] : specs;
}

/** A class or an object that has a method to run it, and says what it is in fields or methods. */
function fromMembers(holder: Node): ToolDefinition | undefined {
  const isClass = holder.kind === "class";
  const functions = holder.kids
    .filter(({ kind, name }) => (kind === "function" || kind === "field") && RUN_METHOD.test(name))
    .flatMap(functionsOf);
  const hasToolBase = isClass && withBases(holder).some(({ type }) => /Tool(Interface)?\b/.test(type));
  if ((functions.length === 0 && !hasToolBase) || isReadByCall(holder)) return undefined;
  const label = isClass ? holder.name : labelOf(holder);
  const [spec] = specsOf(holder);
  // The spec is a definition of its own, and its description is judged there.
  if (spec) return { ...spec, at: holder, description: undefined, functions };
  const descriptions = statedBy(holder, /^description$/);
  const schema = statedBy(holder, MEMBER_SCHEMA_KEY);
  const isCalledTool = /tool$/i.test(label) || (!isClass && isKeptAsTool(holder));
  const isTool =
    hasToolBase ||
    (descriptions.length > 0 && (schema.some(isToolSchema) || (isClass && isCalledTool))) ||
    (isCalledTool && schema.some(isToolSchema));
  if (!isTool) return undefined;
  return {
    at: holder,
    name: textIn(statedBy(holder, /^name$/)[0]) ?? label,
    description: descriptions.flatMap((one) => textIn(one) ?? []).join(" ") || undefined,
    schema: schema.length > 0 ? schema : paramsOf(functions),
    functions,
  };
}

const READERS: Partial<Record<Node["kind"], (node: Node) => ToolDefinition | undefined>> = {
  object: (object) => fromObject(object) ?? fromMembers(object),
  call: fromFactory,
  function: fromDecorated,
  class: fromMembers,
};

export const definitionsIn = memoize(
  (module: Module) =>
    every(module, "object", "call", "function", "class").flatMap((node) => READERS[node.kind]?.(node) ?? []),
  [],
);

export function definitionsOf({ modules }: Program): ToolDefinition[] {
  return modules.flatMap(definitionsIn);
}

/** The names of a tool's parameters, each with what its schema says of it. */
export function parametersOf({ schema }: ToolDefinition): { name: string; words: string }[] {
  const partsOf = (start: Node[]): Node[] =>
    explore(start, (node) => (node.kind === "name" ? valuesOf(node) : node.kind === "function" ? [] : node.kids));
  // In JavaScript a tool is given one object, as in `execute({ url })`.
  const [input] = schema;
  const uses = input?.kind === "param" && input.module.family === "js" ? flowOf([input], { exact: true }) : [];
  const declared = partsOf(schema).filter(({ kind }) => kind === "param" || kind === "field");
  return [
    ...declared.map(({ name, type, kids }) => {
      const texts = partsOf(kids).filter(({ kind }) => kind === "text");
      return { name: name.replace("$", ""), words: [type, ...texts.map((text) => text.name)].join("\n") };
    }),
    ...uses.flatMap(({ parent }) => (parent?.kind === "member" ? [{ name: parent.name, words: "" }] : [])),
  ];
}

import { argumentsOf, decoratorsOf, every, fieldOf, isCall, kidsOf, type Node, type Program } from "../syntax/tree.ts";
import { argumentsFor, functionsOf, targetsOf, wrappedFunctionsOf } from "./calls.ts";
import { staticTextOf } from "./flow.ts";
import { explore, memoize } from "./memoize.ts";
import { isNamed, TOOLS_KEY } from "./models.ts";
import { definitionsIn, definitionsOf, fromFunction, labelOf, type ToolDefinition } from "./tool-definitions.ts";
import { resultsOf, valuesOf } from "./values.ts";
import { addedTo, allReadsOf, variableOf } from "./variables.ts";

/** The content of a message that gives a tool's result to the model, if the node is one. */
export function toolResultIn(node: Node): Node | undefined {
  if (isCall(node, /(^|\.)(ToolMessage|from_function_response)$/))
    return fieldOf(node, /^(content|response)$/) ?? node.kids[1];
  if (node.kind !== "object" && !isCall(node, /^dict$/)) return undefined;
  const label = fieldOf(node, /^(role|type)$/)?.name ?? node.parent?.name ?? "";
  const isResult = /^(tool|function|tool[_-]result|function_call_output|function_?response)$/i.test(label);
  return isResult ? fieldOf(node, /^(content|output|response|result)$/) : undefined;
}

export const toolResultsOf = memoize(
  (program: Program): Node[] => every(program, "object", "call").filter(toolResultIn),
  [],
);

const ENCODES =
  /(^|\.)(stringify|dumps|json_encode|str|String|strval|slice|substring|substr|mb_substr|trim|strip|catch)$/;

/** The expressions whose value, encoded or cut at most, becomes the value of these. */
export function passedOn(start: readonly Node[]): Node[] {
  return explore(start, (node) => {
    if (isCall(node, ENCODES)) return [node.kids[0]?.kids[0], node.kids[1]];
    if (node.kind === "slice") return [node.kids[0]];
    if (node.kind === "call") return targetsOf(node).flatMap(resultsOf);
    // A value that the code tests first is left out, since the test may catch a failure.
    const isExamined = variableOf(node)?.reads.some(
      ({ parent }) => parent?.kind === "if" || /^(!|[!=]==?|is( not)?)$/.test(parent?.name ?? ""),
    );
    return isExamined ? [] : valuesOf(node);
  });
}

/** Plain functions in a list of tools, which Python's frameworks describe from their docstrings. */
const listedFunctions = memoize((program: Program): Node[] => {
  const lists = every(program, "call").flatMap((call) => {
    if (isCall(call, /\.bind_?tools$/i)) return call.kids.slice(1, 2);
    return [call, ...kidsOf(call, "object")]
      .map((holder) => fieldOf(holder, TOOLS_KEY))
      .filter((list) => list !== undefined);
  });
  const listed = lists.flatMap(valuesOf).flatMap((list) => (/^(list|object)$/.test(list.kind) ? list.kids : []));
  const items = [...listed, ...lists.flatMap(addedTo)];
  return [...new Set(items.flatMap(valuesOf).filter(({ kind, parent }) => kind === "function" && parent))];
}, []);

function configuredFunctions(program: Program): Node[] {
  const { toolFunctions = [] } = program.settings;
  if (toolFunctions.length === 0) return [];
  return every(program, "function").filter((fn) => {
    const member = fn.parent?.kind === "field" ? fn.parent : fn;
    const owner = member.parent?.kind === "class" ? member.parent.name : member.parent ? labelOf(member.parent) : "";
    return toolFunctions.some((own) => isNamed(`${owner}.${fn.name || labelOf(fn)}`, own));
  });
}

export const toolsOf = memoize((program: Program): ToolDefinition[] => {
  const defined = definitionsOf(program);
  const covered = new Set(defined.flatMap(({ functions }) => functions));
  const others = [...new Set([...listedFunctions(program), ...configuredFunctions(program)])].filter(
    (fn) => !covered.has(fn),
  );
  return [...defined, ...others.map((fn) => fromFunction(fn))];
}, []);

const DISPATCHER = /^_?(execute|run|call|dispatch|handle|invoke)_?tool(_?call)?$/i;

/** So that `get_sales`, `getSales` and `getSalesTool` are the same. */
function normalized(name: string): string {
  return name
    .replace(/[$_-]/g, "")
    .toLowerCase()
    .replace(/^tool|tool$/, "");
}

/** Whether a function of JavaScript is neither exported nor handed on, and so is no tool for another file's schema. */
function staysInFile(declaration: Node): boolean {
  const reads = allReadsOf(declaration);
  return (
    declaration.module.family === "js" &&
    declaration.parent?.kind === "block" &&
    declaration.parent.name !== "export" &&
    reads.length > 0 &&
    reads.every((read) => read.parent?.kind === "call" && read.parent.kids[0] === read)
  );
}

/** Functions that a schema names, dispatchers beside a schema, and the functions in a table of tools. */
function namedFunctions(program: Program): Node[] {
  const schemas = definitionsOf(program).filter(({ functions }) => functions.length === 0);
  const everywhere = new Set(schemas.map(({ name }) => normalized(name)).filter(Boolean));
  return program.modules.flatMap((module) => {
    const own = new Set(definitionsIn(module).map(({ name }) => normalized(name)));
    // A name as common as `search` says nothing about a function in another file.
    const isTool = (name: string, node: Node): boolean =>
      everywhere.size > 0 &&
      everywhere.has(normalized(name)) &&
      (own.has(normalized(name)) || (/[a-z][_A-Z]/.test(name) && !staysInFile(node)));
    return every(module, "function", "field", "assign").flatMap((node) => {
      const [target, value] = node.kids;
      if (node.kind === "function" && own.size > 0 && DISPATCHER.test(node.name)) return [node];
      if (node.kind === "function" || node.kind === "field") return isTool(node.name, node) ? functionsOf(node) : [];
      if (node.kind !== "assign" || !target || !value) return [];
      const isTable =
        value.kind === "object" &&
        /^(available|agent)?tool(s|map|functions|handlers|impls?|registry)$/i.test(target.name.replace(/[$_]/g, ""));
      if (isTable) return value.kids.flatMap(wrappedFunctionsOf);
      return isTool(target.name, node) ? functionsOf(value) : [];
    });
  });
}

/** What answers `tools/call` in an MCP server that is built on the SDK's low-level class. */
function mcpDispatchers(program: Program): Node[] {
  return every(program, "call").flatMap((call) => {
    const [method, handler] = isCall(call, /\.setRequestHandler$/) ? argumentsOf(call) : [];
    return method && /CallToolRequestSchema$|^tools\/call$/.test(method.name) ? wrappedFunctionsOf(handler) : [];
  });
}

/** The functions whose result a model is given as that of a tool. */
export const toolFunctionsOf = memoize((program: Program): Set<Node> => {
  const contents = toolResultsOf(program).flatMap((message) => toolResultIn(message) ?? []);
  const dispatched = contents
    .flatMap((content) => passedOn([content]))
    .filter((node) => node.kind === "call")
    .flatMap(targetsOf);
  const defined = toolsOf(program).flatMap(({ functions }) => functions);
  const tools = [...defined, ...namedFunctions(program), ...mcpDispatchers(program), ...dispatched];
  const decorators = tools.flatMap(decoratorsOf).flatMap(functionsOf);
  return new Set([...tools, ...decorators.flatMap(resultsOf).flatMap(functionsOf)]);
}, new Set<Node>());

export function hasTools(program: Program): boolean {
  return toolsOf(program).length > 0 || toolFunctionsOf(program).size > 0;
}

const toolsByPlace = memoize(
  (program: Program) => new Map(toolsOf(program).map((tool) => [tool.at, tool])),
  new Map<Node, ToolDefinition>(),
);

/** What a model is told of the tools in a list: their names and descriptions, and the types of hosted ones. */
export function describeTools(list: Node): string[] {
  const tools = toolsByPlace(list.module.program);
  const parts = explore([list], (node) => {
    if (node.kind === "function") return [];
    if (node.kind === "param") return [...argumentsFor(node), ...node.kids];
    const added = addedTo(node);
    const inner = node.kind === "call" ? [...node.kids, ...targetsOf(node).flatMap(resultsOf)] : node.kids;
    return /^(name|member)$/.test(node.kind) ? [...valuesOf(node), ...added] : inner;
  });
  const described = parts
    .flatMap((part) => tools.get(part) ?? [])
    .map(({ name, description }) => `${name}: ${description ?? ""}`);
  const labels = parts.map((part) =>
    /^(call|field|function)$/.test(part.kind) || (part.kind === "name" && part.parent?.kind === "list")
      ? part.name
      : staticTextOf(fieldOf(part, /^type$/)),
  );
  return [...described, ...labels.filter(Boolean).map((label) => `${label}:`)];
}

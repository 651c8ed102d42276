import { closure } from "../../../core/index.ts";
import {
  ancestors,
  argumentsOf,
  decoratorsOf,
  every,
  fieldOf,
  isCall,
  keyOf,
  kidsOf,
  type Module,
  type Node,
  type Program,
  pathOf,
  within,
} from "../syntax/tree.ts";
import { callersOf, enclosingFunction, functionsOf, runBy } from "./calls.ts";
import { ingredientsOf, staticTextOf } from "./flow.ts";
import { clientOf } from "./http.ts";
import { memoize } from "./memoize.ts";
import { isModelCall, modelWorkIn, nextToModel } from "./models.ts";

/** A function that answers a web request, or the top level of a PHP page. */
export interface Handler {
  fn: Node;
  /** What the source says of its path and method, with the name of its file. */
  route: string;
}

const ROUTES =
  /(^|\.)(get|post|put|patch|delete|all|any|route|api_route|add_(get|post|route|url_rule|api_route)|api_view|require_POST|require_http_methods|csrf_exempt)$/i;
const SERVES =
  /(^|\.)(createServer|serve|onRequest|defineEventHandler|register_rest_route)$|[pP]rocedure\.(.*\.)?(query|mutation)$|^createServerFn\..*handler$/;
const HANDLER_NAME = /^(do_)?(GET|POST|PUT|PATCH|DELETE)$|^lambda_handler$/;
const PASSES_ON = /proxy|^(forward|relay|handle)/i;
const WEB_LIBRARY = /^(django|rest_framework|aiohttp|starlette|fastapi|sanic|flask|tornado|quart)/;
const PHP_INPUT = /^(\$_(POST|GET|REQUEST|FILES)|php:\/\/input|REQUEST_METHOD|INPUT_(POST|GET))$/;

function registered(call: Node): Handler[] {
  const values = argumentsOf(call);
  const route = `${call.name} ${staticTextOf(values[0])}`;
  const hasPath = ROUTES.test(call.name) && (/ [/*]/.test(route) || /^Route\./.test(route));
  const named = values.flatMap((value) => fieldOf(value, /^(handler|fetch|callback)$/) ?? []);
  if (!hasPath && !SERVES.test(call.name) && !(named.length > 0 && /\.route$/.test(call.name))) return [];
  const last = values.at(-1);
  // A handler is often wrapped, as in `asyncHandler(async (req, res) => …)`.
  const given = [...named, ...(last?.kind === "call" ? argumentsOf(last) : []), last];
  return given
    .flatMap(functionsOf)
    .map((fn) => ({ fn, route: `${route} ${values.map((value) => staticTextOf(fieldOf(value, /^(url|path)$/)))}` }));
}

function declared(fn: Node): Handler[] {
  const decorator = decoratorsOf(fn).find((one) => ROUTES.test(pathOf(one)) && !/mock|^patch$/.test(pathOf(one)));
  const names = within(decorator).map((node) => node.name);
  if (decorator) return [{ fn, route: names.join(" ") }];
  const name = fn.name || pathOf(fn.parent?.kids[0]);
  return HANDLER_NAME.test(name) || takesRequest(fn, name) || isServerAction(fn) ? [{ fn, route: name }] : [];
}

const saysUseServer = memoize(
  (fn: Node) => kidsOf(fn.kids.at(-1) ?? fn, "text").some(({ name }) => name === "use server"),
  false,
);

/** React runs it for a request from the browser: a function that says "use server", or what such a file exports. */
function isServerAction(fn: Node): boolean {
  const { root } = fn.module;
  if (saysUseServer(fn)) return fn !== root;
  if (fn.scope !== root || fn.parent?.kind === "class" || !saysUseServer(root)) return false;
  // One that its own file never calls is exported by name further down.
  return (
    ancestors(fn).some(({ name }) => name === "export") || callersOf(fn).every(({ module }) => module !== fn.module)
  );
}

function takesRequest(fn: Node, name: string): boolean {
  const params = kidsOf(fn, "param");
  const names = params.map((param) => param.name).join();
  const owner = fn.parent?.kind === "class" ? fn.parent : undefined;
  if (fn.module.family === "js") {
    return (
      /^_?(req|request),(res|response|reply)\b/.test(names) ||
      (/^(action|loader)$/.test(name) && runBy(fn).some((node) => keyOf(node) === "request")) ||
      (fn.name === "fetch" && /^req(uest)?(,env|$)/.test(names))
    );
  }
  if (fn.module.family === "php") {
    const isAction = /Controller$/.test(owner?.name ?? "") && fn.type !== "private" && fn.name !== "__construct";
    return isAction || params.some(({ type }) => /^(Server)?Request(Interface)?$/.test(type));
  }
  const isView =
    /^request\b/.test(names) || (/^(get|post|put)$/.test(fn.name) && /View|Resource|Handler/.test(owner?.type ?? ""));
  return isView && (importsWeb(fn.module) || runBy(fn).some((node) => /^request\.(GET|POST)$/.test(pathOf(node))));
}

const importsWeb = memoize(
  (module: Module) => every(module, "import").some(({ kids }) => WEB_LIBRARY.test(kids[0]?.name ?? "")),
  false,
);

function handlersIn(module: Module): Handler[] {
  const inputs = module.family === "php" ? module.nodes.filter(({ name }) => PHP_INPUT.test(name)) : [];
  return [
    ...every(module, "call")
      .filter(({ name }) => ROUTES.test(name) || SERVES.test(name))
      .flatMap(registered),
    ...every(module, "function").flatMap(declared),
    ...inputs.flatMap((input) => [enclosingFunction(input), module.root]).map((fn) => ({ fn, route: "" })),
  ];
}

/** The handlers that lead to a model call. No rule is about the others. */
export const handlersOf = memoize(({ modules }: Program): Handler[] => {
  const routes = new Map<Node, string>();
  for (const { fn, route } of modules.flatMap(handlersIn))
    routes.set(fn, `${routes.get(fn) ?? fn.module.path} ${route}`);
  return [...routes].filter(([fn]) => modelWorkIn(fn).length > 0).map(([fn, route]) => ({ fn, route }));
}, []);

/** The handlers, and the functions on their ways to a model. */
export const functionsInRequests = memoize((program: Program): Set<Node> => {
  const handlers = handlersOf(program).map(({ fn }) => fn);
  return new Set(closure(handlers, (fn) => modelWorkIn(fn).flatMap(nextToModel)));
}, new Set<Node>());

/** The handlers, and functions named like `forward` or `relay`, whose server may not be among the sources. */
export const proxiesOf = memoize((program: Program): Handler[] => {
  const handlers = handlersOf(program);
  const served = functionsInRequests(program);
  const others = every(program, "function").filter(
    (fn) =>
      PASSES_ON.test(fn.name) &&
      fn.parent?.kind !== "class" &&
      /^\$?(req|request|body|payload)/.test(kidsOf(fn, "param")[0]?.name ?? "") &&
      !served.has(fn) &&
      modelWorkIn(fn).length > 0,
  );
  return [...handlers, ...others.map((fn) => ({ fn, route: `${fn.module.path} ${fn.name}` }))];
}, []);

/** Whether a value is taken from the request that the handler answers. */
export function isFromRequest(value: Node, { fn }: Pick<Handler, "fn">): boolean {
  return ingredientsOf([value], (node) => isModelCall(node) || clientOf(node) !== undefined).some(
    (node) =>
      (node.kind === "param" && (node.scope === fn || /^(chunk|data)$/.test(node.name))) ||
      PHP_INPUT.test(node.name) ||
      (node.kind !== "text" && /^(request|rfile)$/.test(node.name)),
  );
}

/** The paths that a handler is registered for or compares with. */
export function pathsOf({ fn, route }: Handler): string {
  const compared = runBy(fn).filter(
    (node) =>
      node.kind === "text" &&
      (/^[!=]==?$/.test(node.parent?.name ?? "") || isCall(node.parent, /(starts|ends)_?with$/i)),
  );
  return [route, ...compared.map(({ name }) => name)].join(" ");
}

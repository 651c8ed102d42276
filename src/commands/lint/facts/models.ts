import { addTo, closure } from "../../../core/index.ts";
import {
  ancestors,
  argumentsOf,
  decoratorsOf,
  every,
  isCall,
  lastName,
  type Module,
  type Node,
  type Program,
  receiverOf,
  snakeCase,
  within,
} from "../syntax/tree.ts";
import { callersOf, callsRunBy, DEEPEST_CALL, enclosingFunction, isAwaited, reachOf, targetsOf } from "./calls.ts";
import { implementationsOf } from "./dispatch.ts";
import { staticTextOf } from "./flow.ts";
import { clientOf, urlOf } from "./http.ts";
import { explore, memoize } from "./memoize.ts";
import { isAboutModels, mayHidePrompting } from "./model-signs.ts";
import { option, optionsOf, optionValues, ownOptions, qualifiedName } from "./options.ts";
import { valuesOf } from "./values.ts";

export const MODEL_ENDPOINT =
  /chat\/completions|v1\/(completions|messages|responses)\b|\/api\/(chat|generate)\b|:(stream)?generateContent/i;

/** Names that are a model call whatever they are given. */
const ALWAYS_MODEL_CALL =
  /(^|\.)(completions\.(create|parse|stream|createStreamed|runTools)|chat\.(create|createStreamed|complete(_async)?)|ChatCompletion\.a?create|create_?chat_?completion|generate_?content(_?stream|_async)?|streamGenerateContent|invoke_model|Runner\.run(_sync|_streamed)?|kickoff(_async)?)$/i;
/** The same, by the qualified name. */
const IN_LIBRARY =
  /^(ai\.(generate|stream)(Text|Object)|(generate|stream)(Text|Object)|(failloud\.)?runAgent|@openai\/agents\.run|litellm\.(Router\.)?a?(text_)?completion|ollama(\.\w*(Client|Ollama))?\.(chat|generate)|.*Prism\..*\.(as(Text|Structured|Stream)|generate)|.*(anthropic|openai).*(?<!threads)\.(messages|responses)\.(create|stream|parse)|.*\.(start_?chat|chats\.create)\.send_?message\w*)$/i;
/** Methods that are a model call when they are given a model and something to say to it. */
const MAY_ASK =
  /^a?(create|stream|parse|chat|generate|complete|completion|chat_?completion|converse(_stream)?|post|createStreamed)$/i;
/** Methods that are a model call on a model, a chain or an agent. */
const RUNS = /^a?(invoke|predict|stream|batch|call|run(_sync|_stream)?|generate|complete|chat|ask|print_response)$/;
const RUNNER_NAME = /(llm|chat_?model|chain|agent|agent_?executor)$/i;
const RUNNER_CLASS =
  /(^|\.)(Chat(OpenAI|Anthropic|Google\w*|Ollama|Groq|Mistral\w*|Bedrock\w*|Vertex\w*|Cohere|LiteLLM|DeepSeek|XAI)|AzureChatOpenAI|OllamaLLM|init_?chat_?model|LLMChain|AgentExecutor|(Code|ToolCalling|ToolLoop)Agent|create_?(react_?)?agent|initialize_agent)\./i;
/** Usual names of a function that calls a model. `runModel` and `queryModel` are as often about something else. */
const HELPER =
  /^_?((ask|call|prompt)_?(the_?)?model|(ask|call|query|prompt|invoke|run|send_?to|chat_?with)_?(the_?)?(llm|(chat)?gpt|claude|openai|gemini|ollama)|(ask|call)_?ai|llm_?(call|chat|complete|ask|generate))(_?(api|a?sync))?$/i;
const PROMPT_KEY = /^(messages|prompt|input|contents)$/;
/** Keys that a stored message or answer has, and a request to a model has not. */
const COLUMN =
  /^(role|response|output|answer|reply|status|title|cost|(total_|input_|output_)?tokens(_used)?|(user|owner|team|thread)_id|\w+_at)$/;
export const TOOLS_KEY = /^(tools|functions|tool_?config)$/i;

/** Whether the call itself asks a model, through an SDK, a framework, plain HTTP or a function named in the config. */
export const isModelCall = memoize((call: Node): boolean => {
  if (call.kind !== "call") return false;
  const { name, module } = call;
  if (module.program.settings.modelFunctions.some((own) => isNamed(name, own))) return true;
  if (/embed/i.test(call.scope.name)) return false;
  if (clientOf(call)) return isModelRequest(call);
  if (isHelperCall(call)) return true;
  if (targetsOf(call).length > 0) return passesEndpoint(call);
  if (storesRecord(call)) return false;
  if (ALWAYS_MODEL_CALL.test(name) || IN_LIBRARY.test(qualifiedName(call))) return true;
  const method = lastName(name);
  if (/\.(messages|responses)\.(create|stream|parse)$/.test(name) && option(call, /^(model|max_?tokens)$/i))
    return true;
  if (MAY_ASK.test(method) && hasModelBody(call) && !option(call, /^(data|encoding_format|voice|size)$/)) {
    return !/embed|image|audio|moderat|db\.|prisma|objects\./i.test(name);
  }
  return RUNS.test(method) && isRunner(call);
}, false);

/** Whether it is the `create` of a database's table, such as `$thread->messages()->create([…])`, by what it is given. */
function storesRecord(call: Node): boolean {
  if (!/\.a?create$/.test(call.name) || /openai|anthropic/i.test(qualifiedName(call))) return false;
  const { entries, unknown } = ownOptions(call);
  const keys = entries.map(({ key }) => snakeCase(key));
  if (keys.some((key) => COLUMN.test(key))) return true;
  return keys.length > 0 && unknown.length === 0 && !keys.some((key) => PROMPT_KEY.test(key));
}

/** A call such as `askLlm(prompt)`, where only the name says that it asks a model. */
export function isHelperCall(call: Node): boolean {
  const name = lastName(call.name);
  if (call.kids.length < 2 || !(HELPER.test(name) || name === "llm")) return false;
  return (!/model/i.test(name) || mayHidePrompting(call)) && !callsBehind(call).some(isModelCall);
}

/** The calls that the user's own function makes, directly or not. */
export function callsBehind(call: Node): Node[] {
  return targetsOf(call).flatMap(reachOf).flatMap(callsRunBy);
}

/** Whether a dotted path is one that the config names, in the way of any language. */
export function isNamed(path: string, own: string): boolean {
  const wanted = own
    .replace(/->|::|\\/g, ".")
    .replace(/[$()]/g, "")
    .replace(/^self\./, "this.");
  return path === wanted || path.endsWith(`.${wanted}`);
}

function isRunner(call: Node): boolean {
  const receiver = receiverOf(call);
  if (!receiver) return false;
  const isPipeline = (value: Node): boolean =>
    (value.name === "|" || isCall(value, /\.pipe$/)) &&
    within(value).some(({ kind, name }) => kind === "name" && /llm|model|^Chat(?!Prompt)/i.test(name));
  if (RUNNER_CLASS.test(qualifiedName(call)) || valuesOf(receiver).some(isPipeline)) return true;
  if (/(^|\.)Agent\./.test(qualifiedName(call)) && isAboutModels(call)) return true;
  const written = call.name.slice(0, call.name.lastIndexOf(".")).replace(/\.(bind|with)_?\w*$/, "");
  const asksModel = /(invoke|complete|chat|ask)$/.test(call.name) && /model|llm/i.test(lastName(written));
  return (
    asksModel ||
    (RUNNER_NAME.test(written) &&
      !/(block|tool|key|cert\w*|supply|user|https?)_?(chain|agent)$/i.test(written) &&
      (/llm|chat_?model/i.test(call.name) || isAboutModels(call)))
  );
}

function hasModelBody(call: Node): boolean {
  const own = call.name === "curl_exec" ? optionsOf(call) : ownOptions(call);
  return optionValues(own, /^model(Id)?$/).length > 0 && optionValues(own, PROMPT_KEY).length > 0;
}

/** Services for chat and SMS have a `v1/messages` too, so for that the file must also speak of models. */
function isModelUrl(url: string, { module }: Node): boolean {
  return MODEL_ENDPOINT.test(url) && (!url.includes("v1/messages") || speaksOfModels(module));
}

const speaksOfModels = memoize(
  ({ nodes }: Module) => nodes.some(({ name }) => /anthropic|claude|upstream|^\$?(model|max_?tokens)$/i.test(name)),
  false,
);

function isModelRequest(call: Node): boolean {
  if (callersOf(enclosingFunction(call)).some(passesEndpoint)) return false;
  const url = staticTextOf(urlOf(call));
  const wantsText = (): boolean =>
    !/image|audio|video|speech|embed/i.test(url) && !option(call, /^(size|width|aspect_ratio|duration|voice)$/);
  if (hasModelBody(call) && (option(call, /^messages$/) || (option(call, /^prompt$/) && wantsText()))) return true;
  // A page's own `/api/chat` is a route of its server, and not Ollama.
  return (isModelUrl(url, call) && !url.startsWith("/api/")) || isForwarding(call);
}

/** A request to an upstream whose URL the source does not show, made to answer a route such as `/chat/completions`. */
function isForwarding(call: Node): boolean {
  const routes = ancestors(call).flatMap((above) => (above.kind === "call" ? [above] : decoratorsOf(above)));
  const isUpstream = within(urlOf(call)).some(({ name }) =>
    /upstream|target|backend|llm|model|ollama|openai/i.test(name),
  );
  const passesBody = within(call).some(({ kind, name }) => /^(name|member)$/.test(kind) && name === "body");
  if (!routes.some(({ kids }) => MODEL_ENDPOINT.test(staticTextOf(kids[1]))))
    return isUpstream && option(call, /^messages$/) !== undefined;
  return isUpstream || (passesBody && staticTextOf(urlOf(call)) === "");
}

/** A call such as `post("/chat/completions", body)`, to a helper that sends whatever it is given. */
function passesEndpoint(call: Node): boolean {
  const hasEndpoint =
    call.kids.length > 2 &&
    argumentsOf(call)
      .slice(0, 2)
      .some((value) => isModelUrl(staticTextOf(value), call));
  return hasEndpoint && reachOf(call).flatMap(callsRunBy).some(clientOf);
}

const modelCallsIn = memoize((program: Program) => every(program, "call").filter(isModelCall), []);

export function hasModelCalls(program: Program): boolean {
  return modelCallsIn(program).length > 0;
}

/** Model calls, and the calls that lead to one. */
function callsLeadingToModel(program: Program, callersTo: (fn: Node) => Node[]): Node[] {
  const hostsOf = (call: Node): Node[] => [call.scope, enclosingFunction(call)];
  const calls = modelCallsIn(program);
  const hosts = closure(calls.flatMap(hostsOf), (fn) => callersTo(fn).filter(isAwaited).flatMap(hostsOf));
  return [...calls, ...hosts.flatMap(callersTo).filter(isAwaited)];
}

const MOST_IMPLEMENTATIONS = 40;

/** For a call on an object that is chosen at run time, the methods which it may run that lead to a model. */
const providersByCall = memoize((program: Program) => {
  const methods = new Map<string, Node[]>();
  for (const host of new Set(callsLeadingToModel(program, callersOf).map(enclosingFunction))) {
    if (host.parent?.kind === "class") addTo(methods, host.name, host);
  }
  const providers = new Map<Node, Node[]>();
  for (const call of every(program, "call")) {
    const namesakes = methods.get(lastName(call.name))?.slice(0, MOST_IMPLEMENTATIONS);
    if (namesakes && !isModelCall(call)) providers.set(call, implementationsOf(call, namesakes));
  }
  return providers;
}, new Map<Node, Node[]>());

export function providersOf(call: Node): Node[] {
  return providersByCall(call.module.program).get(call) ?? [];
}

/** The functions that come after a call on its way to a model. */
export function nextToModel(call: Node): Node[] {
  return isModelCall(call) ? [] : [...targetsOf(call), ...providersOf(call)];
}

const leadingCalls = memoize((program: Program) => {
  const callers = new Map<Node, Node[]>();
  for (const [call, methods] of providersByCall(program)) for (const method of methods) addTo(callers, method, call);
  return new Set(callsLeadingToModel(program, (fn) => [...callersOf(fn), ...(callers.get(fn) ?? [])]));
}, new Set<Node>());

export function leadsToModel(call: Node): boolean {
  return leadingCalls(call.module.program).has(call);
}

/** The calls that a node runs which ask a model, directly or not. */
export const modelWorkIn = memoize((node: Node) => callsRunBy(node).filter(leadsToModel), []);

/** Each function on the way may branch around the model call, so beyond this many a finding is only a warning. */
const NEAR_FUNCTIONS = 3;

export function isFarFromModel(calls: Node[]): boolean {
  let reached = calls;
  for (let passed = 0; passed < NEAR_FUNCTIONS && !reached.some(isModelCall); passed++) {
    reached = [...new Set(reached.flatMap(nextToModel))].flatMap(modelWorkIn);
  }
  return !reached.some(isModelCall);
}

/** The node, and the functions between it and the model calls that it leads to. */
export const functionsToModel = memoize(
  (node: Node) => explore([node], (one) => modelWorkIn(one).flatMap(nextToModel), DEEPEST_CALL),
  [],
);

export function modelCallsFrom(node: Node): Node[] {
  return [...new Set(functionsToModel(node).flatMap(modelWorkIn).filter(isModelCall))];
}

/** Whether the call is failloud's own agent loop, which has a budget and tells the date. */
export function isRunAgent(call: Node): boolean {
  return isCall(call, /(^|\.)runAgent$/) && targetsOf(call).length === 0;
}

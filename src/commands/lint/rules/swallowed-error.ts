import { callersOf, callsRunBy, enclosingFunction, reachOf, targetsOf } from "../facts/calls.ts";
import { type Catch, catchesIn } from "../facts/catches.ts";
import { ingredientsOf } from "../facts/flow.ts";
import { functionsInRequests, handlersOf } from "../facts/handlers.ts";
import { isFarFromModel, leadsToModel, modelWorkIn } from "../facts/models.ts";
import { isWrittenReply, setsStatus } from "../facts/replies.ts";
import { passedOn, toolFunctionsOf, toolResultIn, toolResultsOf } from "../facts/tools.ts";
import { resultsOf, valuesOf } from "../facts/values.ts";
import { variableOf } from "../facts/variables.ts";
import { ancestors, argumentsOf, contains, isLiteral, type Node, pathOf, within } from "../syntax/tree.ts";
import type { CodeRule } from "./code-rule.ts";

const BROAD = /^$|(^|[\s(|,\\])(Exception|BaseException|Throwable)\b/;
/** Around a model call, catching one of these catches every failure too. */
const UPSTREAM_ERROR = /RequestException|GuzzleException|(HTTP|URL|API|APIStatus|OpenAI|Client|Request)Error/;
const RESPONDS = /^(echo|exit|die)$|\.(json|send|end|write|text)$|(respond|reply|send_?json)\w*$/i;
const PARSES = /^(JSON\.(parse|stringify)|json\.(loads|dumps)|json_(de|en)code|URL|int|float)$/;
const PACKS = /json|stringify|dumps|^(str|String|dict|list)$|^[A-Z]\w*$/;
const SUCCESS_KEY = /^((is|was)_?)?(ok|success(ful)?|succeeded)$/i;
const FAILURE_KEY =
  /^((is|has|had)_?)?(err(ors?|ored)?|failed|failure)(_?(message|msg|code|type|text|reason|details?))?$/i;
const TRACES = /format_exc|exc_info/;

function isSentence({ kind, name }: Node): boolean {
  return kind === "text" && /\w \w/.test(name);
}

function isChoices({ kind, name }: Node): boolean {
  return kind === "field" && name === "choices";
}

function marksFailure(node: Node): boolean {
  const [value] = node.kids;
  if (node.kind === "call")
    return /error|fail|abort|redirect|^next$/i.test(node.name) && !/log|console|print/i.test(node.name);
  if (node.kind !== "field") return false;
  if (SUCCESS_KEY.test(node.name)) return !isLiteral(value, /true/);
  if (/^(exit|return)_?code$/i.test(node.name)) return !isLiteral(value, /^0$/);
  if (/^(status|state|type|outcome)$/.test(node.name)) return /err|fail/i.test(value?.name ?? "");
  return FAILURE_KEY.test(node.name) && !isLiteral(value, /false|null/);
}

/** `is_error: true` beside the content, or `failed = True` for the code that follows. */
function raisesFlag({ kind, name, kids }: Node): boolean {
  const label = kind === "assign" ? pathOf(kids[0]) : kind === "field" ? name : "";
  return /error$|failed$/i.test(label) && isLiteral(kids.at(-1), /true/);
}

/** Whether a value hides the error: it has no cause or failure flag in it, and does not come from a retry. */
function hidesError(value: Node, { error }: Catch): boolean {
  if (value.kind === "catch") return true;
  const parts = ingredientsOf([value], ({ kind }) => kind === "param");
  const isJsonError = ({ kind, name }: Node): boolean => kind === "text" && /^\{+\s*\\?"error/.test(name);
  if (parts.some((part) => error.includes(part) || marksFailure(part) || isJsonError(part) || TRACES.test(part.name)))
    return false;
  if (passedOn([value]).some(({ kind }) => kind === "param")) return false;
  if (value.kind === "list" && value.kids.length === 2 && isLiteral(value.kids[0], /false/)) return false;
  const triesAgain = within(value).some(({ kind, name }) => kind === "call" && !PACKS.test(name));
  return !triesAgain && parts.some(({ kind }) => /^(text|literal|list|object|return)$/.test(kind));
}

/** Whether the value still holds what the tool did before the `try`, so that only a part of its result is lost. */
function keepsEarlierWork(value: Node, { at, guarded }: Catch): boolean {
  const isEarlier = ({ kind, scope, order }: Node): boolean =>
    kind === "assign" && scope === at.scope && order < guarded.order;
  const parts =
    value.kind === "object"
      ? value.kids.flatMap(({ name, kids }) => (/^(result|output|content|data)s?$/.test(name) ? kids : []))
      : within(value).filter(
          (part) => part.parent?.kind === "text" && valuesOf(part).some((one) => one.kind === "call"),
        );
  return parts.some((part) => variableOf(part)?.writes.every(isEarlier));
}

/** Whether the error is kept on an object or given to a method of it, from where it may yet be reported. */
function handsOnError({ error, handler }: Catch): boolean {
  const isKeeper = (node: Node): boolean =>
    contains(handler, node) &&
    /^(assign|call)$/.test(node.kind) &&
    /^this\.\w+$/.test(pathOf(node.kids[0])) &&
    !/log/i.test(node.name);
  return error.some((read) => ancestors(read).some(isKeeper));
}

function isInTool(caught: Catch, results: ReadonlySet<Node>, tools: ReadonlySet<Node>): boolean {
  const { at, values } = caught;
  const isResult = (value: Node): boolean =>
    at.kind === "call"
      ? results.has(at)
      : results.has(value) ||
        (value.parent?.kind === "assign" && tools.has(at.scope) && valuesOf(value).some((one) => results.has(one))) ||
        (/^(catch|return)$/.test(value.kind) && tools.has(at.scope));
  if (!BROAD.test(at.type) || within(caught.handler).some(raisesFlag)) return false;
  const calls = callsRunBy(caught.guarded);
  // Around a parser alone, every error means the same thing.
  const outward = reachOf(caught.guarded)
    .flatMap(callsRunBy)
    .filter((call) => targetsOf(call).length === 0);
  if (outward.length > 0 && outward.every(({ name }) => PARSES.test(name))) return false;
  // `findTool` and `makeTool` have such names too, but do not answer with a sentence.
  const answersAsTool = (value: Node): boolean =>
    /[a-z](_tool|Tool)$/.test(at.scope.name) && value.parent?.kind === "return" && isSentence(value);
  // Returning the raw text when it does not parse hides nothing.
  const parsed = calls.flatMap((call) => (PARSES.test(call.name) ? (variableOf(call.kids[1]) ?? []) : []));
  if (values.some((value) => parsed.some((text) => text === variableOf(value)))) return false;
  return (values.some(isResult) || values.some(answersAsTool)) && values.every((value) => hidesError(value, caught));
}

/** Whether a failed model call is answered as a success. */
function isInProxy(caught: Catch, handlerFunctions: ReadonlySet<Node>): boolean {
  const { at, guarded, handler, values } = caught;
  if (!BROAD.test(at.type) && !UPSTREAM_ERROR.test(at.type)) return false;
  const asksModel = modelWorkIn(guarded).length > 0 || within(handler).some(isWrittenReply);
  if (!asksModel || modelWorkIn(handler).length > 0) return false;
  const sent = callsRunBy(handler).filter((call) => RESPONDS.test(call.name) || targetsOf(call).length > 0);
  const parts = [...within(handler), ...ingredientsOf([...values, ...sent], ({ kind }) => kind === "param")];
  if (parts.some(setsStatus)) return false;
  if (parts.some(isChoices)) return true;
  if (!handlerFunctions.has(enclosingFunction(at)) || parts.some(marksFailure)) return false;
  const answers = [...values, ...sent.filter((call) => RESPONDS.test(call.name)).flatMap(argumentsOf)];
  const words = ingredientsOf(answers, (node) => node.kind === "param" || leadsToModel(node));
  return !words.some((node) => caught.error.includes(node)) && words.some(isSentence);
}

export const swallowedError: CodeRule = {
  id: "swallowed-error",
  severity: "warning",
  description: "A tool or proxy catches every error and returns a bland string, an empty value or a success.",
  why: "The caller cannot tell that anything failed, so the model answers from memory and the cause is lost.",
  fix: "Let the error propagate, or return a failure that is marked as one and keeps the cause.",
  find(program) {
    const tools = toolFunctionsOf(program);
    const contents = toolResultsOf(program).flatMap((message) => toolResultIn(message) ?? []);
    const results = new Set([...[...tools].flatMap(resultsOf), ...contents].flatMap((result) => passedOn([result])));
    const handlerFunctions = functionsInRequests(program);
    const handlers = new Set(handlersOf(program).map(({ fn }) => fn));
    return program.modules.flatMap(catchesIn).flatMap((caught) => {
      const { at } = caught;
      if (isInTool(caught, results, tools)) {
        const isUnsure =
          handsOnError(caught) ||
          caught.values.some((value) => isLiteral(value, /^false$/) || keepsEarlierWork(value, caught));
        const message = "This catches every error of a tool, and gives the model a result that hides the cause.";
        return [{ at, isUnsure, message }];
      }
      if (!isInProxy(caught, handlerFunctions)) return [];
      // What is said far below a handler need not be its answer, unless it is dressed as a model's reply.
      const host = enclosingFunction(at);
      const isAnswer = [host, ...callersOf(host).map(enclosingFunction)].some((fn) => handlers.has(fn));
      const isReply = ingredientsOf([caught.handler, ...caught.values].flatMap(within)).some(isChoices);
      const isUnsure = !isReply && (!isAnswer || isFarFromModel(modelWorkIn(caught.guarded)));
      return [{ at, isUnsure, message: "This catches a failed model call, and answers as if it had succeeded." }];
    });
  },
};

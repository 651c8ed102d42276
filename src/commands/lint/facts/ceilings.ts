import {
  ancestors,
  argumentsOf,
  closest,
  contains,
  isCall,
  isLeftAfter,
  isLiteral,
  type Node,
  receiverOf,
  snakeCase,
  within,
} from "../syntax/tree.ts";
import { argumentsFor, callsRunBy, functionsOf, isLog, runBy, targetsOf } from "./calls.ts";
import { isCapped, isCounter, isMadeFromCapped, isOrdering, LIMIT_NAME } from "./lengths.ts";
import { isRetry, type Loop, listMeasuredBy } from "./loops.ts";
import { functionsToModel, isModelCall, leadsToModel } from "./models.ts";
import { option, qualifiedName } from "./options.ts";
import { valuesOf } from "./values.ts";
import { addedTo, variableOf } from "./variables.ts";

export const CLOCK = /^(Date|performance)\.now$|(^|\.)(time|monotonic|perf_counter|microtime|hrtime|now)$/;
const SPENDS = /budget|quota|allowance|(^|\.)spend\w*$/i;
const WAITS =
  /^(input|raw_input|prompt|readline|fgets|fscanf|stream_get_line|click\.prompt)$|\.(question|readline|prompt(_async)?|input|recv|receive\w*|accept|b[lr]pop|dequeue|consume|poll)$|(Prompt|Confirm)\.ask$|(queue|inbox)\.get$/i;
const PAUSES = /sleep$|^setTimeout$/;
const ASKS_PERSON = /(get|read|ask|prompt|wait)\w*(user|human)_?(input|reply|feedback)$|ask_?(user|human)$/i;
/** Items that arrive over time, each from a person or another system. */
const INPUT_STREAM =
  /^(rl|readline|stdin|websocket|ws|socket|consumer|subscription)$|createInterface$|\.(iter_(text|json)|listen|subscribe)$/i;

const TOOL_SETTING = /^\$?(\w*tools|functions|tool_?choice|function_call)$/i;

/** Lists whose length the programmer sets, not the input. */
const FIXED_LISTS =
  /(^|_)(tasks|steps|stages|agents|workers|members|participants|evaluators|metrics|guardrails|tools)$/;

/** Names for agents and models. A loop over those is not a loop over data. */
const AGENT_OR_MODEL = /(^|_)(agent|model|llm|worker|judge|expert)(_name)?s?$/;
/** A tool call of one reply. The reply's length limits how many there are. */
const TOOL_CALL = /^((tool|function)_)?call$/;

/** The conditions that can end the loop, in it or in the functions on its way to the model. */
function exitsOf({ at, body }: Loop): Node[] {
  // A loop is also left by setting what its condition reads, as in `done = true`.
  const flags = at.name === "while" ? within(at.kids[0]).flatMap((part) => variableOf(part)?.writes ?? []) : [];
  const leaves = (node: Node): boolean =>
    within(node).some(
      (inner) =>
        /^(break|return|throw)$/.test(inner.kind) ||
        isCall(inner, /^(exit|die|abort|sys\.exit)$/) ||
        (inner.name !== "+=" && flags.includes(inner)) ||
        leadsToModel(inner),
    );
  const helpers = functionsToModel(body).flatMap((way) => [way, ...callsRunBy(way).flatMap(targetsOf)]);
  const guards = [...new Set(helpers)].flatMap((one) =>
    runBy(one).filter((node) => node.kind === "if" && (leaves(node) || withholdsTools(node))),
  );
  const conditions = [...(at.kind === "loop" && at.name === "while" ? [at] : []), ...guards].flatMap(({ kids }) =>
    kids.slice(0, 1),
  );
  // A comparison may have a name of its own, as in `isLast = depth >= 5`.
  const named = conditions.flatMap(within).flatMap((part) => (part.kind === "name" ? valuesOf(part) : []));
  return [...conditions, ...named.filter(({ kind }) => kind === "op")];
}

/** Whether a choice decides if the model may ask for a tool. One that may not gives its answer, which ends the loop. */
function withholdsTools(choice: Node): boolean {
  const holder = choice.parent?.kind === "assign" ? choice.parent.kids[0] : choice.parent;
  const branches = choice.kids.slice(1).flatMap(within);
  const settings = branches.filter(
    (node) => node.kind === "field" || (node.parent?.kind === "assign" && node.parent.kids[0] === node),
  );
  return (
    [holder, ...settings].some((node) => TOOL_SETTING.test(node?.name ?? "")) ||
    branches.some(({ kind, name }) => kind === "text" && name === "none")
  );
}

/** Whether it is a param that recursion counts down, as in `retry(tries - 1)`. */
function countsDown(node: Node): boolean {
  return valuesOf(node).some(
    (param) => param.kind === "param" && argumentsFor(param).some(({ kind, name }) => kind === "op" && name === "-"),
  );
}

/** Whether the loop goes through the tool calls of one reply. */
function runsTools({ body, collection }: Loop): boolean {
  const parts = [...within(body), ...valuesOf(collection ?? body).flatMap(within)];
  return parts.some(
    ({ kind, name, parent }) => kind === "text" && /^(tool_use|function_call)$/.test(name) && parent?.kind === "op",
  );
}

function limits(condition: Node, loop: Loop): boolean {
  const { at, body, collection } = loop;
  const isOwn = contains(body, condition);
  const outlivesCall = (node: Node): boolean =>
    isOwn ||
    variableOf(node)?.owner !== node.scope ||
    (variableOf(node)?.writes.some(({ type }) => type === "static") ?? false);
  const grows = (node: Node): boolean =>
    (isCounter(node) && outlivesCall(node.kind === "assign" ? (node.kids[0] ?? node) : node)) ||
    isCall(node, CLOCK) ||
    ((variableOf(listMeasuredBy(node))?.additions.length ?? 0) > 0 && isOwn) ||
    (at.kind === "call" && !collection && isOwn && valuesOf(node).some(({ kind }) => kind === "param")) ||
    (node.kind === "member" &&
      /count|calls|steps?|turns?|iter|rounds?|attempts?|tries|depth|spent|cost/i.test(node.name) &&
      !/tool_?calls/i.test(node.name));
  return within(condition).some((test) => {
    if (SPENDS.test(test.name) || (test.kind === "member" && test.name === "aborted")) return test.kind !== "text";
    const subject = test.name === "!" ? (test.kids[0] ?? test) : test;
    if (test === condition && (isCounter(subject) || countsDown(subject))) return isOwn;
    if (!isOrdering(test) && !(test.kind === "op" && /^[!=]==?$/.test(test.name))) return false;
    const [left, right] = test.kids;
    const isEndOfList = collection !== undefined && listMeasuredBy(right) === collection;
    const isEmptiness = [left, right].some((side) => listMeasuredBy(side)) && /^[01]$/.test(right?.name ?? "");
    if (isEndOfList || isEmptiness || test.kids.some(({ kind, name }) => kind === "text" || name === "null"))
      return false;
    return within(test)
      .flatMap((part) => [part, ...valuesOf(part)])
      .some(grows);
  });
}

export function isBudgetCall(call: Node): boolean {
  return call.name.endsWith(".call") && /Budget\./.test(qualifiedName(call));
}

export function hasCeiling(loop: Loop): boolean {
  const { at, body, collection } = loop;
  if (collection && (isCapped(collection) || isRetry(loop) || runsTools(loop)))
    return !isWorklist(loop) || exitsOf(loop).some((exit) => limits(exit, loop));
  const calls = [...callsRunBy(body), ...functionsToModel(body).flatMap(callsRunBy)];
  const spends = (call: Node): boolean =>
    (SPENDS.test(call.name) && call.name.includes(".")) ||
    isBudgetCall(call) ||
    /^spend/.test(call.name) ||
    (isModelCall(call) && sharesBudget(call, at));
  return calls.some(spends) || exitsOf(loop).some((exit) => limits(exit, loop));
}

/** Whether the loop may be bounded in a way that is not shown, as one over the program's own steps or agents is. */
export function mayBeBounded(loop: Loop): boolean {
  const { at, collection } = loop;
  if (collection)
    return (
      within(collection).some((part) => part.kind === "member" && FIXED_LISTS.test(part.name)) ||
      isNotOverData(loop) ||
      isProvidersBatch(collection) ||
      isMadeFromCapped(collection) ||
      endsAtFirstSuccess(loop) ||
      ancestors(at).some((above) => above.scope === at.scope && isService(above))
    );
  // A function that is known only by its object's name may be another class's.
  if (at.kind === "call") return functionsOf(at.kids[0]).length === 0;
  const isDriven = within(at.kids[0])
    .flatMap(valuesOf)
    .some((value) => isCall(value, /(^|\.)a?next$/));
  return isDriven || isService(at) || comparesWithLimit(loop) || handsOverCounter(loop) || mayWait(loop);
}

/** Whether the loop is left once a call works, as one through fallbacks is. */
function endsAtFirstSuccess({ at, work }: Loop): boolean {
  return at.kind === "loop" && work.every((call) => call.scope === at.scope && isLeftAfter(call));
}

/** A `while` that nothing in it ends, and that pauses or is stopped from outside, serves whatever arrives. */
function isService(loop: Node): boolean {
  if (loop.kind !== "loop" || loop.name !== "while") return false;
  const isExit = (node: Node): boolean =>
    node.kind === "break" ? closest(node, "loop") === loop : node.kind === "return" && node.scope === loop.scope;
  const isSwitched = within(loop.kids[0]).some(({ name }) => /stop|running|shutdown|closed|alive/i.test(name));
  return !runBy(loop).some(isExit) && (isSwitched || callsRunBy(loop).some(({ name }) => PAUSES.test(name)));
}

/** Whether an exit compares something with a limit, though the source does not show that it grows. */
function comparesWithLimit(loop: Loop): boolean {
  return exitsOf(loop)
    .filter((exit) => contains(loop.body, exit))
    .flatMap(within)
    .some((test) => isOrdering(test) && within(test).some(({ name }) => LIMIT_NAME.test(snakeCase(name))));
}

/** Whether the loop counts its turns and gives the count to a function, which may put an end to it. */
function handsOverCounter({ body }: Loop): boolean {
  const isStepped = (node: Node): boolean =>
    variableOf(node)?.writes.some(
      (write) => contains(body, write) && write.name === "+=" && isLiteral(write.kids[1], /^1$/),
    ) ?? false;
  const valuesGiven = (call: Node): Node[] =>
    argumentsOf(call)
      .flatMap((value) => (value.kind === "object" ? value.kids : [value]))
      .flatMap((value) => (value.kind === "field" ? value.kids : [value]));
  return callsRunBy(body).some((call) => !isLog(call) && valuesGiven(call).some(isStepped));
}

/** Whether the loop waits for a person or a message somewhere, though perhaps not in each turn. */
function mayWait({ body }: Loop): boolean {
  const own = callsRunBy(body);
  return [...own, ...own.flatMap(targetsOf).flatMap(callsRunBy)].some(waits);
}

function waits(call: Node): boolean {
  return (WAITS.test(call.name) || ASKS_PERSON.test(call.name)) && !leadsToModel(call);
}

/** Whether the items are agents or models, which a program is set up with, or the calls of one reply. */
function isNotOverData({ at, body, collection, work }: Loop): boolean {
  const item =
    at.kind === "loop" ? within(at.kids[0]).findLast(({ kind }) => kind === "assign")?.kids[0] : body.kids[0];
  const lists = within(collection).filter(({ kind, name }) => /^(name|member)$/.test(kind) && name.endsWith("s"));
  const [itemName = "", ...listNames] = [item, ...lists].map((node) => snakeCase(node?.name ?? ""));
  return (
    [itemName, ...listNames].some((name) => AGENT_OR_MODEL.test(name)) ||
    (TOOL_CALL.test(itemName) && within(collection).some(({ name }) => /response|reply|message/i.test(name))) ||
    work.some((call) => isModelCall(call) && item !== undefined && receiverOf(call)?.name === item.name)
  );
}

/** The prompts that a model's own class is handed, which must answer every one. */
function isProvidersBatch(collection: Node): boolean {
  return valuesOf(collection).some(
    ({ kind, name, scope }) =>
      kind === "param" &&
      /prompts$|inputs$|batch/.test(name) &&
      scope.parent?.kind === "class" &&
      /LLM|(?<!Base)Model/.test(`${scope.parent.name} ${scope.parent.type}`),
  );
}

/** A list that grows while the loop goes through it. */
function isWorklist({ body, collection }: Loop): boolean {
  return !!collection && addedTo(collection).some((value) => contains(body, value) && value.parent?.kind === "call");
}

/** A `Budget` made outside the loop, or a guarded fetch that has one. */
function sharesBudget(call: Node, loop: Node): boolean {
  const budgets = [option(call, /^budget$/), option(call, /^fetch$/)].flatMap((value) =>
    value ? valuesOf(value) : [],
  );
  return budgets.some(
    (value) =>
      value.kind !== "object" &&
      !contains(loop, value) &&
      (!isCall(value, /guardedFetch/) || option(value, /^budget$/)),
  );
}

/** Whether each turn waits for a person, a message or a timer, as a service does. */
export function waitsEachTurn({ at, body, collection }: Loop): boolean {
  if (collection) return [collection, ...valuesOf(collection)].some(({ name }) => INPUT_STREAM.test(name));
  const isEveryTurn = (node: Node): boolean => {
    let above = node.parent;
    while (above && above !== body && above.kind !== "loop" && above.kind !== "catch") above = above.parent;
    return above === body;
  };
  const calls = callsRunBy(body).filter(isEveryTurn);
  const helpers = calls
    .filter((call) => !leadsToModel(call))
    .flatMap(targetsOf)
    .flatMap(callsRunBy);
  const neverEnds =
    at.kind === "loop" && !runBy(body).some(({ kind, scope }) => scope === at.scope && /^(break|return)$/.test(kind));
  return (
    [...calls, ...helpers].some(waits) ||
    (neverEnds &&
      !listMeasuredBy(at.kids[0]) &&
      at.kids[0]?.kind !== "name" &&
      calls.some(({ name }) => PAUSES.test(name)))
  );
}

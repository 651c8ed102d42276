import {
  ancestors,
  argumentsOf,
  closest,
  contains,
  every,
  isCall,
  isLeftAfter,
  lastName,
  type Node,
  type Program,
  receiverOf,
  within,
} from "../syntax/tree.ts";
import { argumentsFor, callbacksOf, callersOf, callsRunBy, enclosingFunction, targetsOf } from "./calls.ts";
import { sourcesOf } from "./flow.ts";
import { memoize } from "./memoize.ts";
import { isModelCall, leadsToModel, modelWorkIn } from "./models.ts";
import { option } from "./options.ts";
import { valuesOf } from "./values.ts";

/** Anything that repeats model calls: a loop, a `map` and its kin, or recursion. */
export interface Loop {
  at: Node;
  /** What is repeated. */
  body: Node;
  /** What it goes through. A `while` and recursion have none. */
  collection?: Node | undefined;
  /** The calls in the body that lead to a model. */
  work: Node[];
}

const METHODS = /\.(map|flatMap|forEach|each|reduce|filter|transform|mapWithKeys|starmap|imap)$/;
const STREAM_END = /^(finish_?reason|stop_?reason|message_stop|\[DONE\]|response\.completed)$/i;
const FUNCTIONS = /^(map|array_map|array_walk|array_reduce|array_filter|pMap|Array\.from)$/;

function fromStatement(loop: Node): Loop[] {
  const [head, body] = loop.kids;
  if (!head || !body) return [];
  const repeated = (node: Node): Node[] => modelWorkIn(node).filter((call) => !isLastTurn(call, loop));
  if (loop.name === "while") return [{ at: loop, body: loop, collection: indexed(head), work: repeated(loop) }];
  const collection = within(head).find(({ kind }) => kind === "element")?.kids[0];
  // One reply is only so long, and what is done for some of its chunks is done for its end or its tool calls.
  const isReply = collection !== undefined && isStreamedReply(collection);
  const work = repeated(body).filter((call) => !(isReply && contains(body, closest(call, "if") ?? loop)));
  return [{ at: loop, body, collection, work }];
}

function isStreamedReply(collection: Node): boolean {
  const wholes = [collection, ...(collection.kind === "member" ? collection.kids : [])];
  return wholes
    .flatMap(sourcesOf)
    .some((source) => isModelCall(source) && (/stream/i.test(source.name) || option(source, /^stream$/)));
}

/** Whether a call is made only as the loop ends: just before it is left, or for the last chunk of a stream. */
function isLastTurn(call: Node, loop: Node): boolean {
  const around = ancestors(call).filter((above) => above !== loop && contains(loop, above));
  if (around.some(({ kind }) => kind === "loop" || kind === "function")) return false;
  const isAtEnd = ({ kind, kids: [test] }: Node): boolean =>
    kind === "if" &&
    !contains(test, call) &&
    loop.name === "each" &&
    within(test).some(({ name }) => STREAM_END.test(name));
  // A `catch` may lead to another turn.
  return around.some(isAtEnd) || (isLeftAfter(call) && !around.some(({ kind }) => kind === "try"));
}

/** The list whose length a node is. */
export function listMeasuredBy(node: Node | undefined): Node | undefined {
  if (node?.kind === "member" && /^(length|size)$/.test(node.name)) return node.kids[0];
  if (node && isCall(node, /\.count$/) && node.kids.length === 1) return receiverOf(node);
  return isCall(node, /^(len|count|sizeof)$/) ? node?.kids[1] : undefined;
}

/** The list in a condition such as `i < list.length`. */
function indexed(condition: Node): Node | undefined {
  return condition.kind === "op" && /^<=?$/.test(condition.name) ? listMeasuredBy(condition.kids[1]) : undefined;
}

function fromCall(call: Node): Loop[] {
  const others = argumentsOf(call).filter((value) => !callbacksOf(call).includes(value));
  const takesList = FUNCTIONS.test(call.name) || call.module.family === "python";
  const listFirst = /^(array_(walk|reduce|filter)|pMap|from)$/.test(lastName(call.name));
  const collection = takesList ? (listFirst ? others[0] : others.at(-1)) : receiverOf(call);
  return callbacksOf(call).map((body) => ({ at: call, body, collection, work: modelWorkIn(body) }));
}

/** Whether a call such as `run("plan")` stands under `if (step === "all")`, and so does not come back here. */
function picksOtherBranch(call: Node): boolean {
  const tests = ancestors(call).flatMap(({ kind, kids }) =>
    kind === "if" && contains(kids[1], call) ? kids.slice(0, 1) : [],
  );
  return tests.some(({ name, kids: [subject, wanted] }) => {
    if (!/^===?$/.test(name) || !subject || wanted?.kind !== "text") return false;
    const given = valuesOf(subject).flatMap((param) => (param.kind === "param" ? argumentsFor(param) : []));
    return given.some((value) => contains(call, value) && value.kind === "text" && value.name !== wanted.name);
  });
}

/** A call that leads back to its own function, at once or through one other. */
function fromRecursion(call: Node): Loop[] {
  if (isModelCall(call) || picksOtherBranch(call)) return [];
  const host = enclosingFunction(call);
  const comesBack = (target: Node): boolean =>
    target === host || (target.order < host.order && callersOf(host).some((caller) => contains(target, caller)));
  const body = targetsOf(call).find(comesBack);
  const work = body ? [...new Set([host, body])].flatMap(callsRunBy).filter(leadsToModel) : [];
  return body ? [{ at: call, body: host, work }] : [];
}

export const modelLoopsOf = memoize(
  (program: Program): Loop[] =>
    [
      ...every(program, "loop").flatMap(fromStatement),
      ...every(program, "call")
        .filter(({ name }) => METHODS.test(name) || FUNCTIONS.test(name))
        .flatMap(fromCall),
      ...every(program, "call").filter(leadsToModel).flatMap(fromRecursion),
    ].filter(({ work }) => work.length > 0),
  [],
);

/** Whether the loop tries one thing again, or with the next model, until it works. */
export function isRetry({ at, collection }: Loop): boolean {
  const head = at.kind === "loop" ? at.kids[0] : collection;
  return within(head).some(
    ({ kind, name }) =>
      kind !== "text" &&
      /attempt|retr(y|ies)|tries|fallback|(models|providers|clients|backends|upstreams)$/i.test(name),
  );
}

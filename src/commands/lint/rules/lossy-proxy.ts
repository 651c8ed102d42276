import { reachOf, runBy } from "../facts/calls.ts";
import { ingredientsOf } from "../facts/flow.ts";
import { type Handler, isFromRequest, pathsOf, proxiesOf } from "../facts/handlers.ts";
import { clientOf } from "../facts/http.ts";
import { memoize } from "../facts/memoize.ts";
import { functionsToModel, isModelCall, MODEL_ENDPOINT, modelCallsFrom, TOOLS_KEY } from "../facts/models.ts";
import { optionsOf, optionValues } from "../facts/options.ts";
import { isWrittenReply, setsStatus } from "../facts/replies.ts";
import { classesOf, valuesOf } from "../facts/values.ts";
import { readsOf } from "../facts/variables.ts";
import { closest, contains, every, isCall, keyOf, kidsOf, type Module, type Node, within } from "../syntax/tree.ts";
import type { CodeRule, Match } from "./code-rule.ts";

const TUNING = /^(model|temperature|max_?(completion_)?tokens|top_?p|stream|stop)$/i;
const PROXY = /proxy|gateway|relay|shim/i;

/** Whether a value is the request's own field of that name. */
function isForwarded(key: string, value: Node, handler: Handler): boolean {
  return ingredientsOf([value], isModelCall).some((part) => keyOf(part) === key && isFromRequest(part, handler));
}

/** The keys that a list, a schema or a class lets through, where it is one for a model request. */
function selectionIn(node: Node): string[] {
  const [owner] = node.kind === "param" ? classesOf(node) : [];
  if (owner)
    return /allow/.test(owner.type) || within(owner).some(({ name }) => name === "allow")
      ? []
      : kidsOf(owner, "field").map(({ name }) => name);
  if (isCall(node, /^z\.object$/))
    return /passthrough|loose|catchall/.test(node.parent?.name ?? "")
      ? []
      : (node.kids[1]?.kids.map(({ name }) => name) ?? []);
  const isList = node.kind === "list" || isCall(node, /(^|\.)(pick|only)$/);
  return isList ? kidsOf(node, "text").map(({ name }) => name) : [];
}

/** How many fields a model call takes from the request one by one, when the tools are not among them. */
function fieldsChosen(call: Node, handler: Handler): number {
  const options = optionsOf(call);
  if (optionValues(options, TOOLS_KEY).length > 0) return 0;
  const forwarded = options.entries
    .filter(({ key, value }) => (key === "messages" || TUNING.test(key)) && isForwarded(key, value, handler))
    .map(({ key }) => key);
  const isSpread = options.unknown.some((whole) => isFromRequest(whole, handler));
  const walked = runBy(call.scope).flatMap(({ kind, kids }) =>
    kind === "element" && kids[0] ? valuesOf(kids[0]) : [],
  );
  const lists = [...ingredientsOf(options.unknown.flatMap((whole) => [whole, ...within(whole)])), ...walked].map(
    selectionIn,
  );
  const selected = lists.find((keys) => keys.includes("messages"));
  const keys = selected ?? (isSpread ? [] : forwarded);
  if (!keys.includes("messages") || keys.includes("tools")) return 0;
  return 1 + new Set(keys.filter((key) => TUNING.test(key))).size;
}

function rebuiltRequests(handler: Handler): Match[] {
  const paths = pathsOf(handler);
  const isProxy = MODEL_ENDPOINT.test(paths.replaceAll("/api/", "/")) || PROXY.test(paths.replace(/^\S*\//, ""));
  const message = "This request is rebuilt from chosen fields of the caller's, and `tools` is not among them.";
  return modelCallsFrom(handler.fn).flatMap((at) => {
    const chosen = fieldsChosen(at, handler);
    // A chat page's own route also takes the messages from its request, and often the model.
    if (chosen < (isProxy ? 1 : /Text$/.test(at.name) ? 3 : 2)) return [];
    return [{ at, isUnsure: !isProxy && chosen < 3 && !clientOf(at), message }];
  });
}

/** `delete body.tools`, `body.pop("tools")`, or `tools` unpacked to a name that is never read. */
function toolsRemoved(handler: Handler): Node[] {
  const isDropped = ({ parent }: Node): boolean =>
    parent?.kind === "block" ||
    parent?.name === "delete" ||
    (parent?.name === "let" && parent.parent?.name === "unpack" && readsOf(parent).length === 0);
  const uses = functionsToModel(handler.fn).flatMap((fn) => runBy(fn).filter((node) => keyOf(node) === "tools"));
  return uses.filter((node) => isDropped(node) && !closest(node, "if") && isFromRequest(node, handler));
}

const finishReasonsIn = memoize(
  (module: Module) => every(module, "field").filter(({ name }) => name === "finish_reason" || name === "stop_reason"),
  [],
);

function fixedFinishReasons({ fn }: Handler): Node[] {
  const reasons = reachOf(fn).flatMap((one) =>
    finishReasonsIn(one.module).filter((field) => runBy(one).includes(field)),
  );
  const isAlways = (field: Node, reason: RegExp): boolean =>
    valuesOf(field).every(({ kind, name }) => kind === "text" && reason.test(name));
  if (reasons.some((field) => isAlways(field, /^tool_(calls|use)$/))) return [];
  return reasons.filter((field) => isAlways(field, /^(stop|end_turn)$/));
}

/** Replies that a branch writes itself and sends as a success. One in a `catch` is a swallowed error. */
function writtenReplies({ fn }: Handler): Node[] {
  return runBy(fn).filter((node) => {
    const branch = isWrittenReply(node) && !closest(node, "catch") ? closest(node, "block") : undefined;
    return branch && !within(branch).some(setsStatus) && !finishReasonsIn(fn.module).some((one) => contains(node, one));
  });
}

function matches(nodes: Node[], message: string): Match[] {
  return nodes.map((at) => ({ at, message }));
}

export const lossyProxy: CodeRule = {
  id: "lossy-proxy",
  severity: "warning",
  description: "A proxy rebuilds a model request from chosen fields, or makes up the reply or its finish reason.",
  why: "Tools and tool calls vanish on the way, every reply is still a 200, and the model invents what it could not fetch.",
  fix: "Forward the whole body and change only the fields that you must. Return the upstream's reply and status as they came.",
  find(program) {
    return proxiesOf(program).flatMap((handler) => [
      ...rebuiltRequests(handler),
      ...matches(fixedFinishReasons(handler), "This reply's finish reason is made up, whatever the model's was."),
      ...matches(writtenReplies(handler), "This reply is made up, and is sent as if the model had given it."),
      ...matches(toolsRemoved(handler), "This takes `tools` out of the caller's request."),
    ]);
  },
};

import { callersOf, enclosingFunction, paramFor, targetsOf } from "../facts/calls.ts";
import { flowOf } from "../facts/flow.ts";
import { clientOf } from "../facts/http.ts";
import { isHelperCall, isModelCall, leadsToModel, modelCallsFrom, modelWorkIn, TOOLS_KEY } from "../facts/models.ts";
import { isOff, optionsOf, optionValues, ownOptions, setupOf } from "../facts/options.ts";
import { toolResultsOf } from "../facts/tools.ts";
import { valuesOf } from "../facts/values.ts";
import { variableOf } from "../facts/variables.ts";
import {
  ancestors,
  argumentsOf,
  closest,
  contains,
  fieldOf,
  isCall,
  isLeftAfter,
  keyOf,
  lastName,
  type Node,
  within,
} from "../syntax/tree.ts";
import type { CodeRule } from "./code-rule.ts";

const ENCODES = /(^|\.)(stringify|dumps|json_encode)$/;
const SIDE_JOB = /summar|title|compact|compress|condens|classif|moderat/i;

/** Undefined when the source does not say. */
function offersTools(call: Node): boolean | undefined {
  if (!isModelCall(call)) return passesTools(call);
  if (isHelperCall(call) && passesTools(call)) return true;
  const options = optionsOf(call);
  if (setupOf(call).some((setup) => isCall(setup, /bind_?tools$/i))) return true;
  if (optionValues(options, TOOLS_KEY).some((tools) => !isOff(tools))) return true;
  return options.unknown.length > 0 || /agent/i.test(call.name) ? undefined : false;
}

/** For a call of the user's own wrapper, what this call makes it send. */
function passesTools(call: Node): boolean | undefined {
  const given = argumentsOf(call).filter((value) => !isOff(value.kind === "field" ? value.kids[0] : value));
  const namesTools = (node: Node | undefined): boolean => /tools|schemas|functions/i.test(node?.name ?? "");
  const fills = (value: Node): boolean => targetsOf(call).some((target) => namesTools(paramFor(call, value, target)));
  if (given.some((value) => namesTools(value) || fills(value)) || optionValues(ownOptions(call), TOOLS_KEY).length > 0)
    return true;
  const inner = modelCallsFrom(call);
  const [only] = inner;
  if (!only || only === call || inner.length > 1 || given.some(({ kind }) => kind === "spread")) return undefined;
  const tools = optionValues(optionsOf(only), TOOLS_KEY);
  const isLeftToCaller = (source: Node): boolean =>
    source.kind === "param" &&
    (source.kids.every(isOff) || argumentsOf(call).some((passed) => paramFor(call, passed, source.scope) === source));
  const isCallersChoice = (value: Node): boolean => {
    const isInWrapper = [...targetsOf(call), only.scope].some((fn) => contains(fn, value));
    const conditions = ancestors(value).flatMap(({ kind, kids }) => (kind === "if" ? within(kids[0]) : []));
    return !isInWrapper || [value, ...conditions].flatMap(valuesOf).some(isLeftToCaller);
  };
  if (tools.length > 0) return !tools.every(isCallersChoice);
  // The wrapper's `**kwargs` hold only what this call names.
  const { unknown } = optionsOf(only);
  return unknown.length > 0 && unknown.every(({ kind, scope }) => kind === "param" && targetsOf(call).includes(scope))
    ? false
    : offersTools(only);
}

/** Whether the tools hang on a condition that changes from round to round, as in `round === 0 ? tools : undefined`. */
function dropsToolsLater(call: Node): boolean {
  const loop = closest(call, "loop");
  const changes = (node: Node): boolean =>
    !/tools/i.test(node.name) && (variableOf(node)?.writes.some((write) => contains(loop, write)) ?? false);
  const offers = optionValues(ownOptions(call), TOOLS_KEY);
  return (
    offers.length === 1 &&
    offers.some((tools) => {
      const choices = [
        ...(tools.kind === "if" && tools.kids.slice(1).some(isOff) ? [tools] : []),
        ...ancestors(tools).filter((above) => !contains(above, call)),
      ];
      return choices.some(
        (choice) => choice.kind === "if" && contains(loop, choice) && within(choice.kids[0]).some(changes),
      );
    })
  );
}

/** Whether the node makes text of a history, or takes a part out of a message. What comes of that is no history. */
function isQuote(node: Node, message: Node): boolean {
  const { kind, name, kids } = node;
  if (kind === "text" || (kind === "op" && kids.some((kid) => kid.kind === "text"))) return true;
  if (/^(content|text|role)$/.test(keyOf(node) ?? "")) return true;
  // A message may hold blocks, but no other messages.
  if (kind === "field") return name === "content" && fieldOf(message, /^role$/) !== undefined;
  return (
    isCall(node, /(^|\.)(str|String|repr|join|implode|format|sprintf|print_r)$/) ||
    (isCall(node, ENCODES) && isPrompt(node))
  );
}

/** JSON is also how a request is sent, so it is a quotation only as the text of a prompt. */
function isPrompt(encoded: Node): boolean {
  const places = flowOf([encoded], { exact: true });
  return places.some(
    ({ parent }) =>
      parent?.kind === "field" &&
      /^(content|text|prompt|input)$/.test(parent.name) &&
      !clientOf(parent.parent ?? parent),
  );
}

/** The model calls that a tool's result is sent with, each as the outermost call that is given the history. */
function callsAfter(message: Node): Node[] {
  const flowTo = (isEnd: (node: Node) => boolean): Node[] =>
    flowOf([message], { endsAt: (node) => isEnd(node) || isQuote(node, message) }).filter(isEnd);
  const sent = new Set(flowTo(isModelCall));
  // The user's own function may be given the history, and send only a summary of it.
  const sendsHistory = (call: Node): boolean =>
    sent.has(call) || modelCallsFrom(call).some((inner) => sent.has(inner) || optionsOf(inner).unknown.length > 0);
  const repeats = (call: Node): boolean =>
    ancestors(call).some((above) => above.kind === "loop" && contains(above, message));
  return flowTo(leadsToModel)
    .filter(
      (call) => enclosingFunction(call) !== enclosingFunction(message) || call.last >= message.order || repeats(call),
    )
    .filter(sendsHistory);
}

/** Whether the call is made on the side, as for a title or a summary: the history goes on to a call with tools. */
function isAside(call: Node, followUps: ReadonlySet<Node>): boolean {
  const host = enclosingFunction(call);
  if ([host.name, lastName(call.name)].some((name) => SIDE_JOB.test(name))) return true;
  const isOtherBranch = (other: Node): boolean =>
    ancestors(call).find((above) => contains(above, other))?.kind === "if";
  return (
    !isLeftAfter(call) &&
    modelWorkIn(host).some(
      (other) => other.order > call.last && followUps.has(other) && offersTools(other) && !isOtherBranch(other),
    )
  );
}

export const toolsNotResent: CodeRule = {
  id: "tools-not-resent",
  severity: "warning",
  description: "The model call after tool results leaves out the tools.",
  why: "Without the schemas, a model that wants another tool writes raw tool-call markup to the user.",
  fix: "Send the same tools with every call. To force an answer, keep them and set tool_choice to none.",
  find(program) {
    const calls = new Set(toolResultsOf(program).flatMap(callsAfter));
    return [...calls].flatMap((at) => {
      if (dropsToolsLater(at)) {
        return [{ at, message: "This call sends the tools in some rounds, and tool results without them in others." }];
      }
      if (offersTools(at) !== false || isAside(at, calls)) return [];
      const others = [enclosingFunction(at), ...callersOf(enclosingFunction(at)).map(enclosingFunction)].flatMap(
        modelWorkIn,
      );
      const offers = others.filter((other) => other !== at && offersTools(other));
      if (offers.length === 0) return [];
      // A call that an earlier branch returns may be another way to ask, and not the call before this one.
      const isUnsure = offers.every(
        (other) => other.scope === at.scope && (closest(other, "if") ?? at).last < at.order && isLeftAfter(other),
      );
      return [
        { at, isUnsure, message: "This call sends tool results without the tools that the call before it offered." },
      ];
    });
  },
};

import { callersOf, enclosingFunction, paramFor, targetsOf } from "../facts/calls.ts";
import { flowOf } from "../facts/flow.ts";
import { isHelperCall, isModelCall, leadsToModel, modelCallsFrom, modelWorkIn, TOOLS_KEY } from "../facts/models.ts";
import { isOff, optionsOf, optionValues, ownOptions, setupOf } from "../facts/options.ts";
import { toolResultsOf } from "../facts/tools.ts";
import { valuesOf } from "../facts/values.ts";
import { variableOf } from "../facts/variables.ts";
import { ancestors, argumentsOf, closest, contains, isCall, type Node, within } from "../syntax/tree.ts";
import type { CodeRule } from "./code-rule.ts";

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

/** The model calls that a tool's result is sent with, each as the outermost call that is given the history. */
function callsAfter(message: Node): Node[] {
  // A history that is quoted in some text is no longer a history.
  const isQuote = ({ kind, kids }: Node): boolean =>
    kind === "text" || (kind === "op" && kids.some((kid) => kid.kind === "text"));
  const flow = flowOf(message, { endsAt: (node) => leadsToModel(node) || isQuote(node) }).filter(leadsToModel);
  const repeats = (call: Node): boolean =>
    ancestors(call).some((above) => above.kind === "loop" && contains(above, message));
  return flow.filter(
    (call) => enclosingFunction(call) !== enclosingFunction(message) || call.last >= message.order || repeats(call),
  );
}

export const toolsNotResent: CodeRule = {
  id: "tools-not-resent",
  severity: "error",
  description: "The model call after tool results leaves out the tools.",
  why: "Without the schemas, a model that wants another tool writes raw tool-call markup to the user.",
  fix: "Send the same tools with every call. To force an answer, keep them and set tool_choice to none.",
  find(program) {
    const calls = toolResultsOf(program).flatMap(callsAfter);
    return calls.flatMap((at) => {
      if (dropsToolsLater(at)) {
        return [{ at, message: "This call sends the tools in some rounds, and tool results without them in others." }];
      }
      if (offersTools(at) !== false) return [];
      const others = [enclosingFunction(at), ...callersOf(enclosingFunction(at)).map(enclosingFunction)].flatMap(
        modelWorkIn,
      );
      if (!others.some((other) => other !== at && offersTools(other))) return [];
      return [{ at, message: "This call sends tool results without the tools that the call before it offered." }];
    });
  },
};

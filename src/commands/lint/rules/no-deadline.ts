import { targetsOf } from "../facts/calls.ts";
import { type Deadline, mayInheritDeadline, shortestOf, waitsBelow } from "../facts/deadlines.ts";
import { sourcesOf } from "../facts/flow.ts";
import { handlersOf, isFromRequest } from "../facts/handlers.ts";
import { clientOf } from "../facts/http.ts";
import { callsBehind, isHelperCall, isModelCall, isRunAgent, leadsToModel, nextToModel } from "../facts/models.ts";
import { optionsOf, optionValues, ownOptions, qualifiedName, setupOf } from "../facts/options.ts";
import { toolFunctionsOf } from "../facts/tools.ts";
import type { Node, Program } from "../syntax/tree.ts";
import type { CodeRule, Match } from "./code-rule.ts";

/** Most proxies give up after this many seconds, so a client's default time-out counts only if it is shorter. */
const PROXY_TIMEOUT_SECONDS = 60;
const NEEDS_NO_CLIENT =
  /^(ai|litellm|ollama|openai)\.(?![A-Z])|^(generate|stream)(Text|Object)$|(Facades\.OpenAI|Prism)\./;
const MAKES_CLIENT = /(^|\.)([A-Z]\w*|client|factory|init_?[cC]hat_?[mM]odel|create_?\w*[aA]gent)$/;

function exceedsOuterTimeout(at: Node, deadlines: readonly Deadline[]): Match[] {
  const { outerTimeout } = at.module.program.settings;
  const seconds = shortestOf(deadlines);
  if (outerTimeout === undefined || seconds < outerTimeout) return [];
  const message = `This call's deadline of ${seconds} s is not shorter than the outer time-out of ${outerTimeout} s.`;
  return [{ at, message }];
}

/** Whether the sources show how the client or the agent's model is made. If they do not, it may have a time-out. */
function isSetupSeen(call: Node): boolean {
  if (isHelperCall(call)) return callsBehind(call).some(clientOf);
  if (targetsOf(call).length > 0 || clientOf(call) || NEEDS_NO_CLIENT.test(qualifiedName(call))) return true;
  const makers = setupOf(call).filter(({ name }) => MAKES_CLIENT.test(name));
  const models = makers.flatMap((maker) => optionValues(ownOptions(maker), /^(model|llm)$/)).flatMap(sourcesOf);
  const isAgent = makers.some(({ name }) => /agent|chain/i.test(name));
  const hidesModel =
    makers.some((maker) => ownOptions(maker).unknown.length > 0) ||
    models.some(({ kind }) => kind !== "text" && kind !== "call");
  return makers.length > 0 && !(isAgent && hidesModel);
}

function inHandlers(program: Program): Match[] {
  const handlers = handlersOf(program).map(({ fn }) => fn);
  const next = (call: Node): Node[] => (leadsToModel(call) ? nextToModel(call) : []);
  return waitsBelow(handlers, next, isModelCall).flatMap(({ call: at, root, deadlines: all }) => {
    const deadlines = all.filter(
      ({ isDefault, seconds = 0 }) => !isDefault || seconds < PROXY_TIMEOUT_SECONDS || isRunAgent(at),
    );
    if (deadlines.length > 0) return exceedsOuterTimeout(at, deadlines);
    const isUnsure = !isSetupSeen(at) || optionsOf(at).unknown.some((value) => !isFromRequest(value, { fn: root }));
    return [{ at, isUnsure, message: "This model call runs inside a web request, and has no deadline." }];
  });
}

function inTools(program: Program): Match[] {
  // What tools share is put down to the first, so those that surely have no time-out go first.
  const tools = [...toolFunctionsOf(program)].sort(
    (a, b) => Number(mayInheritDeadline(a)) - Number(mayInheritDeadline(b)),
  );
  const isRequest = (call: Node): boolean => clientOf(call) !== undefined && !isModelCall(call);
  return waitsBelow(tools, targetsOf, isRequest).flatMap(({ call: at, root, deadlines }) => {
    if (deadlines.length > 0)
      return deadlines.some(({ isDefault }) => isDefault) ? [] : exceedsOuterTimeout(at, deadlines);
    if (optionsOf(at).unknown.some(({ parent }) => parent?.kind !== "field")) return [];
    const message = "This HTTP call of a tool sets no time-out, so it can hang for minutes or longer.";
    return [{ at, isUnsure: mayInheritDeadline(root), message }];
  });
}

export const noDeadline: CodeRule = {
  id: "no-deadline",
  severity: "error",
  description: "Model work in a request handler, or a tool's HTTP call, has no deadline, or one that comes too late.",
  why: "The work hangs until something outside cuts it off, and nobody learns why.",
  fix: "Set a time-out on the call or its client, shorter than the time-out of whatever waits for it.",
  find(program) {
    return [...inHandlers(program), ...inTools(program)];
  },
};

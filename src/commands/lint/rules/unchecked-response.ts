import { fateOfErrorBody } from "../facts/bodies.ts";
import { callbacksOf, enclosingFunction, isLog } from "../facts/calls.ts";
import { flowOf } from "../facts/flow.ts";
import { clientOf, type HttpClient } from "../facts/http.ts";
import { isModelCall, providersOf } from "../facts/models.ts";
import { isOff, option, optionsOf, optionValues } from "../facts/options.ts";
import { toolFunctionsOf, toolResultIn } from "../facts/tools.ts";
import { valuesOf } from "../facts/values.ts";
import { allReadsOf, variableOf } from "../facts/variables.ts";
import { ancestors, closest, every, fieldOf, isCall, isTested, keyOf, kidsOf, type Node } from "../syntax/tree.ts";
import type { CodeRule } from "./code-rule.ts";

const STATUS =
  /^(ok|status|status_?code|raise_for_status|is_(success|error)|(is)?successful|failed|throw(If|Unless)?|getStatusCode|(client|server)Error|isError|errors?|success|error_?(code|message)|errcode|code|getcode)$/i;
const CHECKS =
  /(^|\.)_?(check|assert|ensure|raise|verify|validate|expect)\w*$|response_code$|(?<!JSON|json|url|Date)\.(parse|safeParse|model_validate(_json)?)$/;
/** Parts of a response that are not fetched data, such as its headers or a model's reply. */
const NOT_DATA = /^(choices|candidates|headers|url|cookies|access_token|embeddings?)$/;

function throwsOnStatus(call: Node, client: HttpClient): boolean {
  if (option(call, /^(validateStatus|ignore_errors)$/))
    return option(call, /^validateStatus$/)?.kids.at(-1)?.kids[0]?.kids[0]?.kind === "op";
  if (isOff(option(call, /^(http_errors|throwHttpErrors)$/))) return false;
  const asked = optionValues(
    optionsOf(call),
    /^(raise_for_status|CURLOPT_FAILONERROR|event_hooks|hooks|throwOnError)$/,
  );
  return client.throwsOnStatus === true || /\.throw\./.test(call.name) || asked.some((value) => !isOff(value));
}

/** PHP keeps the status apart from the body. */
function readsStatusAside(call: Node): boolean {
  const asides =
    call.name === "curl_exec"
      ? variableOf(call.kids[1])?.reads.filter(({ parent }) => parent?.name === "curl_getinfo")
      : [];
  const headers =
    call.name === "file_get_contents" &&
    call.module.nodes.some(({ name }) => /http_(get_last_)?response_header/.test(name));
  return headers || (asides ?? []).some(({ parent }) => !/_(CONTENT_TYPE|URL|TIME)$/.test(parent?.kids[2]?.name ?? ""));
}

/** What holds the response: the call or a callback's param, or else the caught error if the client throws. */
function responsesOf(call: Node, throws: boolean): Node[] {
  if (!throws) return [call, ...callbacksOf(call).flatMap((callback) => kidsOf(callback, "param"))];
  const errors = kidsOf(closest(call, "try") ?? call, "catch").flatMap(allReadsOf);
  const isLookedAt = errors.some(({ parent }) =>
    [parent, parent?.parent].some((access) => STATUS.test(access?.name ?? "")),
  );
  return isLookedAt
    ? []
    : errors.flatMap(({ parent }) => (parent && /^(read|response|getResponse)$/.test(parent.name) ? [parent] : []));
}

function isCheck(node: Node): boolean {
  const isLookUp =
    node.parent?.kind === "op" && /in$/.test(node.parent.name) && STATUS.test(node.parent.kids[0]?.name ?? "");
  if (isLookUp || isCall(node, CHECKS)) return true;
  // A body's own `status` that is only copied on says nothing of the request.
  const isCopied =
    node.parent?.kind === "field" &&
    valuesOf(node.kids[0] ?? node).some((body) => isCall(body, /(json|loads|json_decode)$/));
  return (
    STATUS.test(keyOf(node) ?? "") &&
    !isCopied &&
    !ancestors(node).some((above) => above.scope === node.scope && isLog(above))
  );
}

function isGivenToChecked(node: Node): boolean {
  const fn = enclosingFunction(node);
  const uses = [node, ...allReadsOf(fn), ...allReadsOf(fn.parent)];
  return uses.some((use) => ancestors(use).some((above) => isCall(above, /(^|\.)checked$/)));
}

function destinationOf(flow: readonly Node[], tools: ReadonlySet<Node>): string | undefined {
  if (flow.some((node) => (node.kind === "return" && tools.has(node.scope)) || toolResultIn(node)))
    return "a tool's result";
  const isMessage = (node: Node): boolean =>
    node.kind === "object" && /^(user|system)$/.test(fieldOf(node, /^role$/)?.name ?? "");
  const isAsked = (node: Node): boolean =>
    (isModelCall(node) || providersOf(node).length > 0) && node.kids.some((kid) => flow.includes(kid));
  return flow.some((node) => isAsked(node) || isMessage(node)) ? "a prompt" : undefined;
}

export const uncheckedResponse: CodeRule = {
  id: "unchecked-response",
  severity: "warning",
  description: "An HTTP body reaches a prompt or a tool's result, and its status was never checked.",
  why: "A model takes an error page for data, and writes a confident answer from it.",
  fix: "Check the status and throw when it is not a success. In JavaScript, checked() does that for a tool.",
  find(program) {
    return every(program, "call").flatMap((call) => {
      const client = clientOf(call);
      if (!client || isModelCall(call) || readsStatusAside(call)) return [];
      const throws = throwsOnStatus(call, client);
      const endsAt = (node: Node): boolean =>
        isModelCall(node) || clientOf(node) !== undefined || NOT_DATA.test(keyOf(node) ?? "");
      const responses = responsesOf(call, throws);
      const flow = flowOf(responses, { endsAt });
      const destination = destinationOf(flow, throws ? new Set() : toolFunctionsOf(program));
      if (!destination || flow.some(isCheck) || flow.some((node) => node.kind === "return" && isGivenToChecked(node)))
        return [];
      // `file_get_contents` gives false for a bad status, and a response of `requests` is falsy.
      const failsFalsy = call.name === "file_get_contents" && !option(call, /^ignore_errors$/);
      const tests = (node: Node): boolean =>
        (isTested(node) && node.parent?.kind !== "member") || node.parent?.kids[1]?.kind === "throw";
      if ((failsFalsy || call.module.family === "python") && flowOf([call], { exact: true }).some(tests)) return [];
      const fate = fateOfErrorBody(responses, flow);
      if (fate === "refused") return [];
      const message = `The body of this response reaches ${destination}, and its status is never checked.`;
      return [{ at: call, isUnsure: fate === "hindered", message }];
    });
  },
};

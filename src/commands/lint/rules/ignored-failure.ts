import { isLog, paramFor, reachOf, runBy, targetsOf } from "../facts/calls.ts";
import { flowOf, sourcesOf } from "../facts/flow.ts";
import { mayHidePrompting } from "../facts/model-signs.ts";
import { isRunAgent, leadsToModel } from "../facts/models.ts";
import { keysOf } from "../facts/options.ts";
import { toolFunctionsOf } from "../facts/tools.ts";
import { classesOf } from "../facts/values.ts";
import { readsOf, variableOf } from "../facts/variables.ts";
import {
  ancestors,
  contains,
  every,
  isCall,
  isLiteral,
  isTested,
  keyOf,
  kidsOf,
  type Node,
  snakeCase,
} from "../syntax/tree.ts";
import type { CodeRule } from "./code-rule.ts";

const FLAG = /^((is_?|has_?|had_?)?(ok|success(ful)?|succeeded|failed|failure)|(is|has|had)_?error|\w+_?(failed|ok))$/;
const RUNS_AGENT = /(run|ask|call|invoke)\w*agent(_?(loop|a?sync))?$|agent_?loop$/i;
const TELLS_OUTCOME = /^(errors?|reason|status|disposition|finalVerdict)$|unwrap|raise|throw/i;
const COPIES = /^(model_dump\w*|to_?(dict|json|array)|dict|_asdict|__dict__)$/i;
const TEXT = /^(text|content|summary|output|answer|reply|message|result|report|response|body|data|value|\d)$|text$/i;

function isFlag(name: string): boolean {
  return FLAG.test(snakeCase(name));
}

/** The name of the flag by which a call's result says that it failed. */
function flagOf(call: Node): string | undefined {
  const targets = targetsOf(call);
  if (targets.length === 0) {
    if (isRunAgent(call) || call.name === "guardOutput") return "ok";
    return isCall(call, /(client|session|mcp)\w*\.call_?tool$/i) && call.module.family !== "php"
      ? "isError"
      : undefined;
  }
  if (
    !leadsToModel(call) &&
    !RUNS_AGENT.test(call.name) &&
    !(/agent\.run$/i.test(call.name) && mayHidePrompting(call)) &&
    !targets.some((target) => toolFunctionsOf(call.module.program).has(target))
  )
    return undefined;
  const results = sourcesOf(call);
  const fields = results
    .flatMap(classesOf)
    .flatMap((owner) => [
      ...kidsOf(owner, "field"),
      ...kidsOf(owner, "function").flatMap((fn) => (/construct|__init__/.test(fn.name) ? kidsOf(fn, "param") : [])),
    ]);
  const named = results.flatMap((result) => (result.kind === "call" ? [result, ...kidsOf(result, "field")] : [result]));
  const flags = keysOf(named).entries.filter(({ key }) => isFlag(key));
  // A flag that is always the same says nothing.
  const varies = flags.some(({ key, value }) => !isLiteral(value, /ok|succe/i.test(key) ? /true/ : /false/));
  const position = results
    .map(({ kind, kids }) => (kind === "list" ? kids.findIndex((kid) => isLiteral(kid, /true|false/)) : -1))
    .find((at) => at >= 0);
  return (
    (varies ? flags[0]?.key : fields.find(({ name }) => isFlag(name))?.name.replace("$", "")) ?? position?.toString()
  );
}

/** Whether the value of a look-up goes anywhere. One that is unpacked to a name may never be read. */
function isUsed(access: Node): boolean {
  const { parent } = access;
  const isUnpacked = parent?.kind === "assign" && parent.name === "let" && parent.kids[0]?.kind === "name";
  return !isUnpacked || readsOf(parent).length > 0;
}

/** Whether the whole result is passed on to where other code may read its flag. */
function passesWholeResult(result: Node): boolean {
  const { parent } = result;
  if (parent?.kind === "assign") return parent.kids[1] === result && !variableOf(parent);
  if (parent?.kind === "member") return COPIES.test(parent.name);
  if (parent?.kind === "call")
    return !isLog(parent) && !targetsOf(parent).some((target) => paramFor(parent, result, target));
  return /^(return|field|list|spread|index)$/.test(parent?.kind ?? "");
}

function ignores(call: Node, flag: string): boolean {
  // Callers of a function that hands the result on are judged at their own calls.
  const holders = flowOf([call], { exact: true, endsAt: ({ kind }) => kind === "return" }).filter(
    ({ kind }) => kind !== "param",
  );
  const accesses = holders.flatMap(({ parent }) =>
    parent?.kind === "member"
      ? [parent.parent && keyOf(parent.parent) && parent.parent.kind === "call" ? parent.parent : parent]
      : [],
  );
  const keys = accesses.filter(isUsed).map((access) => keyOf(access) ?? "");
  if (holders.some(passesWholeResult) || keys.some((key) => key === flag || isFlag(key) || TELLS_OUTCOME.test(key)))
    return false;
  return accesses.some((access) => TEXT.test(keyOf(access) ?? "") && isUsed(access) && !isTested(access));
}

/** Whether the function also fails by throwing, and the caller catches that. Its flag may then never be set. */
function catchesFailure(call: Node): boolean {
  const isCaught = ancestors(call).some(
    (above) =>
      above.kind === "try" &&
      above.scope === call.scope &&
      contains(above.kids[0], call) &&
      kidsOf(above, "catch").length > 0,
  );
  return (
    isCaught &&
    targetsOf(call)
      .flatMap(reachOf)
      .flatMap(runBy)
      .some(({ kind }) => kind === "throw")
  );
}

export const ignoredFailure: CodeRule = {
  id: "ignored-failure",
  severity: "warning",
  description: "A result's text is used and its failure flag is never read.",
  why: "A run that failed is passed on as if it were an answer.",
  fix: "Read the flag first, and stop or report when it says that the run failed.",
  find(program) {
    return every(program, "call").flatMap((call) => {
      const flag = flagOf(call);
      if (flag === undefined || !ignores(call, flag)) return [];
      const name = /^\d/.test(flag) ? "failure" : `\`${flag}\``;
      const message = `The text of this result is used, and its ${name} flag is never read.`;
      return [{ at: call, isUnsure: catchesFailure(call), message }];
    });
  },
};

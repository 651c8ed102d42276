import { type Exchange, type ModelRequest, parseJson, type ToolCall } from "../core/index.ts";
import { isAnswerCall, leavesOf, onlyReads, purposeOf } from "../judge/index.ts";
import { readableText } from "./output.ts";

/** Frameworks offer these as tools, but they fetch nothing and change nothing. */
export type ToolRole = "handoff" | "answer";

/** The tools that passed the conversation to another agent, or carried the answer, in a run that printed `output`. */
export function rolesIn(exchanges: Exchange[], output: string): Map<string, ToolRole> {
  const roles = new Map<string, ToolRole>();
  const answered = exchanges.filter(({ reply }) => reply);
  for (const [index, { request, reply }] of answered.entries()) {
    const later = answered.slice(index + 1).map((each) => each.request);
    for (const call of reply?.calls ?? []) {
      const holder = later.find((each) => resultOf(call, each) !== undefined);
      const result = holder && resultOf(call, holder);
      const next = holder ?? later[0];
      // A receipt such as "Transferred." is short, and has no figure in it.
      if (result !== undefined && (result.length > 200 || /\d{3}/.test(result))) continue;
      if (isAnswerCall(call) || (!next && wasPrinted(call, output))) roles.set(call.name, "answer");
      else if (next && handsOff(call, result, request, next)) roles.set(call.name, "handoff");
    }
  }
  return roles;
}

function resultOf({ name }: ToolCall, { turns }: ModelRequest): string | undefined {
  return turns.findLast((turn) => turn.role === "tool" && turn.tool === name)?.text;
}

/** The strings and numbers that the model gave a call. */
export function valuesIn(call: ToolCall): string[] {
  const leaves = leavesOf(parseJson(call.arguments) ?? call.arguments);
  return leaves.flatMap(({ value }) => (typeof value === "boolean" || !value ? [] : String(value)));
}

function wasPrinted(call: ToolCall, output: string): boolean {
  const text = readableText(output);
  return !onlyReads(purposeOf(call.name, call)) && valuesIn(call).some((value) => text.includes(value.slice(0, 40)));
}

/** Another agent has other instructions and other tools. One of the two is enough where the name agrees. */
function handsOff(call: ToolCall, result: string | undefined, before: ModelRequest, after: ModelRequest): boolean {
  const changes = [
    ({ turns }: ModelRequest) => turns.flatMap(({ role, text }) => (role === "system" ? text : [])).join(),
    ({ tools = [] }: ModelRequest) => tools.map(({ name }) => name).join(),
  ].filter((part) => part(before) !== part(after)).length;
  const purpose = purposeOf(call.name, call);
  if (purpose.kind === "note" && /hand|transfer/i.test(call.name)) return changes > 0;
  if (changes < 2 || result === undefined || onlyReads(purpose)) return false;
  // A last step that only words the answer has other instructions too.
  return purpose.kind !== "write" || /agent|assistant/i.test(result);
}

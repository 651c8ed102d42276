import type { Reply, ToolCall } from "../../core/index.ts";
import { contractFor } from "../results/contract.ts";
import type { RuleSettings } from "../settings.ts";
import { leavesOf } from "../steps/arguments.ts";
import { programOf } from "../steps/command.ts";
import { type Purpose, purposeOf } from "../steps/purpose.ts";
import { isAnswerCall } from "./final-answer.ts";

/** What a write call is about to send or store. */
interface Outgoing {
  call: ToolCall;
  purpose: Purpose;
  text: string;
}

/** A model writes code from its own knowledge, as it is meant to. */
const DOCUMENT = /\.(?:md|txt|csv|tsv|json|docx?|xlsx?|pptx?|pdf)$|^[^.]*$/i;
const FILE_CHANGE = /(?<![\d=-])>>? ?(?!\/dev\/)["']?[a-z./~$]|(?:^|[;&|] ?)(?:sudo )?(?:rm|mv|cp|tee|sed -i)\s/i;
const AMOUNT_KEY = /amount|price|total|cost|value|quantity|rate|revenue|balance/i;

/** Prose and amounts. The other arguments are the model's to choose: a file's name, a date, a font size. */
export function outgoingIn({ calls }: Reply, { tools }: RuleSettings): Outgoing[] {
  return calls.flatMap((call) => {
    const purpose = purposeOf(call.name, call, contractFor(tools, call.name)?.kind);
    if (purpose.kind !== "write" || isAnswerCall(call) || !DOCUMENT.test(purpose.path ?? "")) return [];
    const parts = leavesOf(purpose.args).filter(({ key, value }) =>
      typeof value === "string"
        ? /\n|(?:\S+ ){3}/.test(value.slice(0, 2000))
        : typeof value === "number" && AMOUNT_KEY.test(key),
    );
    return parts.length > 0 ? { call, purpose, text: parts.map(({ value }) => value).join("\n") } : [];
  });
}

/** Whether a call evidently changes something, by its tool's kind or by the shell command that it holds. */
export function isWrite(call: ToolCall, { tools }: RuleSettings): boolean {
  const declared = contractFor(tools, call.name)?.kind;
  const { kind, command = "", args } = purposeOf(call.name, call, declared);
  if (declared && kind !== "shell") return kind === "write";
  // `transfer_to_savings` is named like a hand-off.
  if (kind !== "shell")
    return !isAnswerCall(call) && (kind === "write" || (kind === "note" && /transfer/i.test(call.name)));
  const program = (programOf(command) ?? "").replace(/^\S+ /, "");
  return args.code === undefined && (FILE_CHANGE.test(command) || purposeOf(program).kind === "write");
}

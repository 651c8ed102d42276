import type { AnsweredExchange, Exchange, Finding, Severity, Turn } from "../core/index.ts";
import type { NoticeWording } from "./notice-wording.ts";
import { namesTool, type ToolSettings } from "./results/contract.ts";
import type { Failure } from "./results/failure.ts";
import type { ResultCache } from "./steps/result-cache.ts";

export interface RuleSettings {
  /** By rule id. It replaces the severity of everything that the rule finds. */
  rules?: Record<string, Severity | "off">;
  customRules?: readonly CustomRule[];
  /** What a good result looks like, by tool name or by a pattern such as `get_*`. */
  tools?: Record<string, ToolSettings>;
  /** Fields of structured output, each with the values by which it says that something failed. `*` is any content. */
  failureFields?: Record<string, string | number | boolean | (string | number | boolean)[]>;
  /** The ceilings of `runaway-loop`. */
  loop?: { repeats?: number; rounds?: number };
  /** The sentences of a notice, in place of ours. */
  notice?: Partial<NoticeWording>;
}

/** Whether a rule is off, for all tools or for this one. */
export function isOff(
  { rules, tools = {} }: Pick<RuleSettings, "rules" | "tools">,
  id: string,
  tool?: string,
): boolean {
  if (rules?.[id] === "off") return true;
  if (tool === undefined) return false;
  return Object.entries(tools).some(([pattern, own]) => own.rules?.[id] === "off" && namesTool(pattern, tool));
}

export type Endings = ReadonlyMap<Turn, Failure | undefined>;

export interface JudgeSettings extends RuleSettings {
  resultCache?: ResultCache;
  /** The model cannot safely be asked again with a correction. */
  cannotCorrect?: boolean;
  /** The provider may have written somewhere while it answered. */
  providerActs?: boolean;
  /** From a caller who ran the tools itself: how each result ended, in the order of the conversation. */
  knownResults?: readonly { failure?: Failure }[];
  /** From the thread that has read these turns. */
  endings?: Endings;
  /** Other calls are waiting, and a check that proves costly can be made again elsewhere. */
  isHurried?: boolean;
  /** Runs one rule, and may throw `OverBudget`. */
  runCheck?: <T>(check: () => T) => T;
}

/** A rule of the user's own. It gets the exchange, and must not change it. */
export type CustomRule = {
  id: string;
  /** Of its findings that name none. */
  severity?: Severity;
  /** Add each finding's `notice` to the answer, or stop the answer at an `error`. */
  response?: Finding["response"];
  /** Send nothing of a stream until the rule has seen all of it. */
  holdsStream?: boolean;
} & (
  | { on: "request"; check(exchange: Exchange): CustomFinding[] }
  | { on: "reply"; check(exchange: AnsweredExchange): CustomFinding[] }
);

type CustomFinding = Pick<Finding, "message" | "kind" | "tool" | "turn" | "evidence" | "notice"> & {
  severity?: Severity;
};

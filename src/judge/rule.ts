import type { AnsweredExchange, Exchange, Finding, Severity } from "../core/index.ts";
import type { NoticeWording } from "./notice-wording.ts";
import type { ToolContract } from "./results/contract.ts";

/** A finding before `judge` adds the rule's id and applies the user's choice of severity. */
export type Observation = Omit<Finding, "rule">;

/**
 * A pure function from an exchange to findings, linear in its input. A `request` rule runs once, before the model is
 * asked. A `reply` rule runs on each reply, and on each assistant turn of a transcript.
 */
export type Rule =
  | { id: string; on: "request"; check(exchange: Exchange, settings: RuleSettings): Observation[] }
  | { id: string; on: "reply"; check(exchange: AnsweredExchange, settings: RuleSettings): Observation[] };

/** A rule of the user's own. It gets the exchange, and must not change it. */
export type CustomRule =
  | { id: string; on: "request"; check(exchange: Exchange): Observation[] }
  | { id: string; on: "reply"; check(exchange: AnsweredExchange): Observation[] };

export interface RuleSettings {
  /** By rule id. It replaces the severity of everything that the rule finds. */
  rules?: Record<string, Severity | "off">;
  customRules?: readonly CustomRule[];
  /** What a good result looks like, by tool name or by a pattern such as `get_*`. */
  tools?: Record<string, ToolContract>;
  /** The ceilings of `runaway-loop`. */
  loop?: { repeats?: number; rounds?: number };
  /** The sentences of a notice, in place of ours. */
  notice?: Partial<NoticeWording>;
}

import {
  type AnsweredExchange,
  type Exchange,
  type Finding,
  fillSlots,
  type ModelRequest,
  type Reply,
  type Severity,
} from "../core/index.ts";
import type { JudgeSettings } from "./settings.ts";

/** A finding without its rule's id, and before the user's choice of severity. */
export type Observation = Omit<Finding, "rule"> & {
  /** A paragraph for the model, to go before the tool result at `turn`. In `strict` mode it halts the call instead. */
  label?: string;
};

/** What a rule's `check` returns. Its severity is the rule's, unless it has one of its own. */
export type RuleReport<Id extends string = string> = Partial<Omit<Observation, "message">> & {
  messageId: Id;
  /** What goes into the message's slots. */
  data?: Record<string, string | number | undefined>;
};

/** Sees a streamed reply after each frame, with the text that the frame added. While it is true, nothing goes out. */
export type StreamWatch = (reply: Reply, added: string) => boolean;

interface RuleData<Id extends string> {
  id: string;
  /** What it finds, in a few words. */
  description: string;
  /** Of its findings, unless they say otherwise. */
  severity: Severity;
  /** The most that `enforce` does about a finding. Without one, an `error` is a broken reply or request. */
  response?: Finding["response"];
  /** With `{slots}`. Each says what was seen and what to do, and quotes no content, since it is logged. */
  messages: Record<Id, string>;
  /** For the reference: when it fires, what it lets pass on purpose, and what it misses. */
  fires: string[];
  quiet: string[];
  blindSpots: string[];
  /** Streamed text cannot be taken back, so a rule says what has to wait for its verdict. */
  watch?(request: ModelRequest, settings: JudgeSettings): StreamWatch | undefined;
}

/**
 * A pure function, linear in its input. A `request` rule runs once, before the model is asked. A `reply` rule runs on
 * each reply, and on each assistant turn of a transcript.
 */
type Check<Found> =
  | { on: "request"; check(exchange: Exchange, settings: JudgeSettings): Found[] }
  | { on: "reply"; check(exchange: AnsweredExchange, settings: JudgeSettings): Found[] };

export type Rule<Id extends string = string> = RuleData<Id> & Check<Observation>;

export function defineRule<Id extends string>(rule: RuleData<Id> & Check<RuleReport<NoInfer<Id>>>): Rule<Id> {
  return {
    ...rule,
    check: (exchange: Exchange, settings: JudgeSettings) =>
      rule.check(exchange as AnsweredExchange, settings).map((report) => observationOf(rule, report)),
  };
}

export function observationOf<Id extends string>(
  rule: Pick<RuleData<Id>, "severity" | "messages">,
  { messageId, data = {}, severity = rule.severity, ...rest }: RuleReport<NoInfer<Id>>,
): Observation {
  return { severity, message: fillSlots(rule.messages[messageId], data), ...rest };
}

/** Ends a check that needs more work than the size of its input allows. */
export class OverBudget extends Error {
  constructor() {
    super("it needs more work than its size allows");
  }
}

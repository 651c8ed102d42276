import { type AnsweredExchange, asObject, type Exchange } from "../core/index.ts";
import { NOTICE_WORDING } from "./notice-wording.ts";
import type { Observation, Rule } from "./rule.ts";
import type { CustomRule, RuleSettings } from "./settings.ts";

/** As much of a rule as it takes to run it. */
export type RunnableRule = Pick<Rule, "id" | "on" | "response" | "watch"> & {
  check(exchange: AnsweredExchange, settings: RuleSettings): Observation[];
};

const FINDING_SHAPE =
  '{ severity: "error" or "warning", message, kind?, tool?, turn?, evidence?: [{ text }], notice? }';

/** A custom rule is plain JavaScript. It gets no settings, which hold keys, and what it returns is checked. */
export function runnable(rule: CustomRule): RunnableRule {
  const { id, on, response, holdsStream } = rule;
  if (![undefined, "notice", "stop"].includes(response)) return { id, on, check: rejectResponse };
  return {
    id,
    on,
    response,
    watch: () => (holdsStream ? () => true : undefined),
    check: (exchange, settings) =>
      listOf(rule.check(withOwnTurns(exchange))).map((value) => withResponse(vetted(value, rule), rule, settings)),
  };
}

function rejectResponse(): never {
  throw new Error('`response` must be "notice" or "stop".');
}

/** `turns.reverse()` is an easy slip, and what is known of the turns is kept by their place in the list. */
function withOwnTurns<E extends Exchange>(exchange: E): E {
  return { ...exchange, request: { ...exchange.request, turns: [...exchange.request.turns] } };
}

function listOf(returned: unknown): unknown[] {
  if (returned instanceof Promise) {
    // Its rejection would otherwise end the process.
    returned.catch(() => {});
    throw new Error("`check` must not be async.");
  }
  if (!Array.isArray(returned)) throw new Error("`check` must return a list, which is empty when all is well.");
  return Array.from(returned);
}

/** A finding goes into headers and reports, so only known fields pass. */
function vetted(value: unknown, rule: CustomRule): Observation {
  const { severity = rule.severity, message, kind, tool, turn, evidence, notice } = asObject(value);
  const isOptional = (field: unknown, type: string): boolean => field === undefined || typeof field === type;
  const quotes = Array.isArray(evidence) ? Array.from(evidence, asObject) : [];
  const isValid =
    (severity === "error" || severity === "warning") &&
    typeof message === "string" &&
    message !== "" &&
    [kind, tool, notice].every((field) => isOptional(field, "string")) &&
    [turn, ...quotes.flatMap(({ start, end }) => [start, end])].every((field) => isOptional(field, "number")) &&
    (evidence === undefined || Array.isArray(evidence)) &&
    quotes.every(({ text }) => typeof text === "string");
  if (!isValid) throw new Error(`each finding must be ${FINDING_SHAPE}.`);
  const kept = evidence && quotes.map(({ text, start, end }) => ({ text, start, end }));
  return { severity, message, kind, tool, turn, evidence: kept, notice } as Observation;
}

function withResponse(
  { notice, ...seen }: Observation,
  { id, on, response }: CustomRule,
  settings: RuleSettings,
): Observation {
  if (on === "request" || !response) return seen;
  if (response === "stop" && (settings.rules?.[id] ?? seen.severity) === "error") return { ...seen, response };
  const prefix = settings.notice?.prefix ?? NOTICE_WORDING.prefix;
  return { ...seen, response: "notice", notice: `${prefix} ${notice ?? seen.message}` };
}

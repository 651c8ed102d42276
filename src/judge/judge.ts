import {
  type AnsweredExchange,
  asObject,
  blankReply,
  type Exchange,
  type Finding,
  latestUserTurn,
  type ModelRequest,
  messageOf,
  type Turn,
} from "../core/index.ts";
import type { Observation, Rule, RuleSettings } from "./rule.ts";
import { RULES } from "./rules/index.ts";

const FINDING_SHAPE = '{ severity: "error" or "warning", message, kind?, tool?, turn?, evidence?: [{ text }] }';

/** How far back a transcript's replies are sure to be checked. Without a limit, time would grow with its square. */
const LOOK_BACK_TURNS = 400;

export interface Judgement {
  findings: Finding[];
  /** One sentence for each rule that threw. What it would have found is unknown, so this is never a pass. */
  crashes: string[];
}

export function judgeRequest(exchange: Exchange, settings: RuleSettings): Judgement {
  return apply("request", exchange, settings);
}

export function judgeReply(exchange: AnsweredExchange, settings: RuleSettings): Judgement {
  return apply("reply", exchange, settings);
}

export function judgeExchange(exchange: Exchange, settings: RuleSettings): Judgement {
  const { reply } = exchange;
  return merge([judgeRequest(exchange, settings), ...(reply ? [judgeReply({ ...exchange, reply }, settings)] : [])]);
}

/** Judges every tool result once, and every assistant turn as the reply to the turns before it. */
export function judgeTranscript(request: ModelRequest, settings: RuleSettings, time?: number): Judgement {
  const judgements = [judgeRequest({ request, time }, settings)];
  // One list that grows, so that rules can keep what they have read of it.
  let turns: Turn[] = [];
  for (const [index, turn] of request.turns.entries()) {
    if (turn.role === "assistant") {
      const { text, calls, serverActions } = turn;
      const reply = { ...blankReply(), text, calls, serverActions, fromTranscript: true };
      const { findings, crashes } = judgeReply({ request: { ...request, turns }, reply, time }, settings);
      judgements.push({ findings: findings.map((finding) => ({ ...finding, turn: index })), crashes });
    }
    if (turns.length >= 2 * LOOK_BACK_TURNS) turns = recentPart(turns);
    turns.push(turn);
  }
  return merge(judgements);
}

/** The latest turns, and of the earlier ones the opening prompts and the last request by the user. */
function recentPart(turns: Turn[]): Turn[] {
  const earlier = turns.slice(0, -LOOK_BACK_TURNS);
  const request = latestUserTurn(earlier);
  const isOpening = (turn: Turn, index: number): boolean => index < 10 && turn.role === "system";
  return [
    ...earlier.filter((turn, index) => isOpening(turn, index) || index === request),
    ...turns.slice(-LOOK_BACK_TURNS),
  ];
}

/** Applies the user's choice of severity to something found outside the rule set, such as by a probe. */
export function withSeverity(rule: string, seen: Observation, settings: RuleSettings): Finding[] {
  const severity = settings.rules?.[rule] ?? seen.severity;
  if (severity === "off") return [];
  // Who raises a warning to an error wants the reply kept back.
  const isRaised = severity === "error" && seen.severity === "warning" && seen.response === "notice";
  return [{ rule, ...seen, severity, ...(isRaised && { response: "stop", notice: undefined }) }];
}

function apply(on: Rule["on"], given: Exchange, settings: RuleSettings): Judgement {
  // Only the rules on a reply read it, and `judgeReply` asks for one.
  const exchange = given as AnsweredExchange;
  const judgement: Judgement = { findings: [], crashes: [] };
  for (const rule of settings.customRules ? [...RULES, ...settings.customRules] : RULES) {
    if (rule.on !== on || settings.rules?.[rule.id] === "off") continue;
    try {
      // The settings are no business of a custom rule: in the gateway they hold keys.
      const observations = RULES.includes(rule)
        ? rule.check(exchange, settings)
        : vetted(rule.check(withOwnTurns(exchange), {}));
      for (const seen of observations) judgement.findings.push(...withSeverity(rule.id, seen, settings));
    } catch (error) {
      judgement.crashes.push(`The rule ${rule.id} threw: ${messageOf(error)}`);
    }
  }
  return judgement;
}

/** `turns.reverse()` is an easy slip, and what is known of the turns is kept by their place in the list. */
function withOwnTurns(exchange: AnsweredExchange): AnsweredExchange {
  return { ...exchange, request: { ...exchange.request, turns: [...exchange.request.turns] } };
}

/** A custom rule is plain JavaScript. What it returns goes into headers and reports, so only known fields pass. */
function vetted(returned: unknown): Observation[] {
  if (returned instanceof Promise) {
    // Its rejection would otherwise end the process.
    returned.catch(() => {});
    throw new Error("`check` must not be async.");
  }
  if (!Array.isArray(returned)) throw new Error("`check` must return a list, which is empty when all is well.");
  return Array.from(returned, (value) => {
    const { severity, message, kind, tool, turn, evidence } = asObject(value);
    const isOptional = (field: unknown, type: string): boolean => field === undefined || typeof field === type;
    const quotes = Array.isArray(evidence) ? Array.from(evidence, asObject) : [];
    const isValid =
      (severity === "error" || severity === "warning") &&
      typeof message === "string" &&
      message !== "" &&
      [kind, tool].every((field) => isOptional(field, "string")) &&
      [turn, ...quotes.flatMap(({ start, end }) => [start, end])].every((field) => isOptional(field, "number")) &&
      (evidence === undefined || Array.isArray(evidence)) &&
      quotes.every(({ text }) => typeof text === "string");
    if (!isValid) throw new Error(`each finding must be ${FINDING_SHAPE}.`);
    const kept = evidence && quotes.map(({ text, start, end }) => ({ text, start, end }));
    return { severity, message, kind, tool, turn, evidence: kept } as Observation;
  });
}

function merge(judgements: Judgement[]): Judgement {
  return {
    findings: judgements.flatMap((judgement) => judgement.findings),
    crashes: [...new Set(judgements.flatMap((judgement) => judgement.crashes))],
  };
}

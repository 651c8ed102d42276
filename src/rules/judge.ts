import { messageOf } from "../core/errors.ts";
import { type AnsweredExchange, blankReply, type Exchange, type ModelRequest } from "../core/exchange.ts";
import type { Finding } from "../core/finding.ts";
import { RULES } from "./index.ts";
import type { Observation, Rule, RuleSettings } from "./rule.ts";

export interface Judgement {
  findings: Finding[];
  /** One sentence for each rule that threw. What it would have found is unknown, so this is never a pass. */
  crashes: string[];
}

export function judgeRequest(exchange: Exchange, settings: RuleSettings): Judgement {
  return apply(settings, (rule) => (rule.on === "request" ? rule.check(exchange, settings) : []));
}

export function judgeReply(exchange: AnsweredExchange, settings: RuleSettings): Judgement {
  return apply(settings, (rule) => (rule.on === "reply" ? rule.check(exchange, settings) : []));
}

export function judgeExchange(exchange: Exchange, settings: RuleSettings): Judgement {
  const { reply } = exchange;
  return merge([judgeRequest(exchange, settings), ...(reply ? [judgeReply({ ...exchange, reply }, settings)] : [])]);
}

/** Judges every tool result once, and every assistant turn as the reply to the turns before it. */
export function judgeTranscript(request: ModelRequest, settings: RuleSettings, time?: number): Judgement {
  const replies = request.turns.flatMap((turn, index) => {
    if (turn.role !== "assistant") return [];
    const { text, calls, serverActions } = turn;
    const reply = { ...blankReply(), text, calls, serverActions, fromTranscript: true };
    const before = { ...request, turns: request.turns.slice(0, index) };
    const { findings, crashes } = judgeReply({ request: before, reply, time }, settings);
    return [{ findings: findings.map((finding) => ({ ...finding, turn: index })), crashes }];
  });
  return merge([judgeRequest({ request, time }, settings), ...replies]);
}

/** Applies the user's choice of severity to something found outside the rule set, such as by a probe. */
export function withSeverity(rule: string, seen: Observation, settings: RuleSettings): Finding[] {
  const severity = settings.rules?.[rule] ?? seen.severity;
  return severity === "off" ? [] : [{ rule, ...seen, severity }];
}

function apply(settings: RuleSettings, check: (rule: Rule) => Observation[]): Judgement {
  const judgement: Judgement = { findings: [], crashes: [] };
  for (const rule of settings.customRules ? [...RULES, ...settings.customRules] : RULES) {
    if (settings.rules?.[rule.id] === "off") continue;
    try {
      for (const seen of check(rule)) judgement.findings.push(...withSeverity(rule.id, seen, settings));
    } catch (error) {
      judgement.crashes.push(`The rule ${rule.id} threw: ${messageOf(error)}`);
    }
  }
  return judgement;
}

function merge(judgements: Judgement[]): Judgement {
  return {
    findings: judgements.flatMap((judgement) => judgement.findings),
    crashes: [...new Set(judgements.flatMap((judgement) => judgement.crashes))],
  };
}

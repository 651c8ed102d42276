import {
  type AnsweredExchange,
  blankReply,
  type Crash,
  describeCrash,
  type Exchange,
  type Finding,
  isBlank,
  latestUserTurn,
  type ModelRequest,
  messageOf,
  type Reply,
  type Turn,
} from "../core/index.ts";
import { type RunnableRule, runnable } from "./custom-rule.ts";
import { hasSubstance } from "./reply/substance.ts";
import { type Observation, OverBudget, type Rule, type StreamWatch } from "./rule.ts";
import { RULES } from "./rules/index.ts";
import { isOff, type JudgeSettings, type RuleSettings } from "./settings.ts";

/** How far back a transcript's replies are sure to be checked. Without a limit, time would grow with its square. */
const LOOK_BACK_TURNS = 400;

export interface Judgement {
  findings: Finding[];
  crashes: Crash[];
}

/** What the model is to be told before a tool result, by the finding about that result. */
type Labels = Map<Finding, string>;

export function judgeRequest(exchange: Exchange, settings: JudgeSettings): Judgement & { labels: Labels } {
  const labels: Labels = new Map();
  return { ...apply("request", exchange, settings, labels), labels };
}

export function judgeReply(exchange: AnsweredExchange, settings: JudgeSettings): Judgement {
  return apply("reply", exchange, settings);
}

/** Why the rules cannot vouch for a reply: it is not the end of the model's turn, or not all of it was read. */
export function whyUnjudged(exchange: AnsweredExchange, settings: JudgeSettings): string | undefined {
  const { reply } = exchange;
  if (reply.isDeferred) return "The reply is made in the background, and is not judged when it is fetched.";
  if (reply.hasOtherChoices) return "The reply has several choices, and only the first is judged.";
  // Beside the provider's own tools, text is a remark on the way. Without them it is the answer's first part.
  if (reply.finish !== "paused" || reply.serverActions.length > 0 || isBlank(reply.text)) return undefined;
  const { findings } = judgeReply({ ...exchange, reply: { ...reply, finish: "stop" } }, settings);
  const rule = findings.find(({ response }) => response !== undefined)?.rule;
  return rule && `The reply paused in mid-answer, and has to be resumed as it is. So far it would be ${rule}.`;
}

export function judgeExchange(exchange: Exchange, settings: JudgeSettings): Judgement {
  const { reply } = exchange;
  return merge([judgeRequest(exchange, settings), ...(reply ? [judgeReply({ ...exchange, reply }, settings)] : [])]);
}

/** Judges every tool result once, and every assistant turn as the reply to the turns before it. */
export function judgeTranscript(request: ModelRequest, settings: JudgeSettings, time?: number): Judgement {
  return merge([judgeRequest({ request, time }, settings), ...judgeTurns(request, settings, 0, () => time)]);
}

/** Judges each assistant turn from the index `from` on. A blank one that the conversation went on from was no reply. */
export function* judgeTurns(
  request: ModelRequest,
  settings: JudgeSettings,
  from: number,
  timeOf: (turn: number) => number | undefined,
): Generator<Judgement & { turn: number; reply: Reply }> {
  // One list that grows, so that rules can keep what they have read of it.
  let turns: Turn[] = [];
  for (const [index, turn] of request.turns.entries()) {
    if (turn.role === "assistant" && index >= from) {
      const { text, calls, serverActions } = turn;
      const reply = { ...blankReply(), text, calls, serverActions, fromTranscript: true };
      if (hasSubstance(reply) || index === request.turns.length - 1) {
        const exchange = { request: { ...request, turns }, reply, time: timeOf(index) };
        const { findings, crashes } = judgeReply(exchange, settings);
        yield { turn: index, reply, findings: findings.map((finding) => ({ ...finding, turn: index })), crashes };
      }
    }
    if (turns.length >= 2 * LOOK_BACK_TURNS) turns = recentPart(turns);
    turns.push(turn);
  }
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

/** What has to wait in this request's stream, for each rule that may block it or add to it. */
export function streamWatches(request: ModelRequest, settings: JudgeSettings): StreamWatch[] {
  return rulesOf(settings)
    .filter(({ id, response }) => response !== undefined || settings.rules?.[id] !== "warning")
    .flatMap((rule) => rule.watch?.(request, settings) ?? []);
}

/** Applies the user's choice of severity. */
export function findingOf(rule: string, { label: _label, ...seen }: Observation, settings: RuleSettings): Finding {
  const chosen = settings.rules?.[rule];
  const finding = { rule, ...seen, severity: chosen === undefined || chosen === "off" ? seen.severity : chosen };
  // Who raises a warning to an error wants the reply kept back.
  const isRaised = chosen === "error" && seen.severity === "warning" && seen.response === "notice";
  return isRaised ? { ...finding, response: "stop", notice: undefined } : finding;
}

export function onlyCustomRules(settings: JudgeSettings): JudgeSettings {
  return { ...settings, rules: { ...settings.rules, ...Object.fromEntries(RULES.map(({ id }) => [id, "off"])) } };
}

function rulesOf({ rules = {}, customRules = [] }: RuleSettings): RunnableRule[] {
  return [...RULES, ...customRules.map(runnable)].filter(({ id }) => rules[id] !== "off");
}

function apply(on: Rule["on"], exchange: Exchange, settings: JudgeSettings, labels?: Labels): Judgement {
  const judgement: Judgement = { findings: [], crashes: [] };
  for (const rule of rulesOf(settings).filter((each) => each.on === on)) {
    try {
      // Only the rules on a reply read it, and `judgeReply` asks for one.
      const check = (): Observation[] => rule.check(exchange as AnsweredExchange, settings);
      for (const seen of settings.runCheck ? settings.runCheck(check) : check()) {
        if (isOff(settings, rule.id, seen.tool)) continue;
        const finding = findingOf(rule.id, seen, settings);
        judgement.findings.push(finding);
        if (seen.label) labels?.set(finding, seen.label);
      }
    } catch (error) {
      judgement.crashes.push({
        rule: rule.id,
        error: messageOf(error),
        ...(error instanceof OverBudget && { isOverBudget: true }),
      });
    }
  }
  return judgement;
}

function merge(judgements: Judgement[]): Judgement {
  const crashes = judgements.flatMap((judgement) => judgement.crashes);
  return {
    findings: judgements.flatMap((judgement) => judgement.findings),
    crashes: [...new Map(crashes.map((crash) => [describeCrash(crash), crash])).values()],
  };
}

import { z } from "zod";
import {
  asObject,
  asString,
  custom,
  IN_CODE,
  type Mistake,
  type Notation,
  type Shape,
  setting,
  someText,
} from "../core/index.ts";
import { NOTICE_WORDING, type NoticeWording } from "./notice-wording.ts";
import type { ToolContract } from "./results/contract.ts";
import { RULES } from "./rules/index.ts";
import type { CustomRule, RuleSettings } from "./settings.ts";
import { TOOL_KINDS } from "./steps/purpose.ts";

export const RULE_SHAPE = '{ id: "kebab-case-name", on: "request" or "reply", check(exchange) { … } }';

const NOTICE_MEANINGS: Record<keyof NoticeWording, string> = {
  prefix: "What every notice starts with.",
  failed: "Said of a tool that failed.",
  failedWrite: "Said of a tool that failed when it was to change something.",
  doubtful: "Said of a tool whose result may be a failure.",
  refused: "Said of a tool that worked and brought bad news, such as a refusal.",
  empty: "Said of a tool that found nothing.",
  blank: "Said of a tool whose result was blank.",
  partial: "Said of a tool that returned only a part of its result.",
  lastRun: "Said of a shell command whose last run failed.",
  values: "Lists the values in the answer that have no evidence.",
  deed: "Said of an answer that claims an action which no call did.",
  withheld: "Said in place of a write call that was held back.",
};

export function isCustomRule(value: unknown): value is CustomRule {
  const { id, on, check } = asObject(value);
  return (
    /^[a-z][a-z\d-]*$/.test(asString(id) ?? "") && (on === "request" || on === "reply") && typeof check === "function"
  );
}

export function contractShape({ count, item, list, pattern }: Notation): Shape<ToolContract> {
  return {
    kind: setting(z.enum(TOOL_KINDS), "What the tool is for, where its name and arguments would mislead."),
    exempt: setting(z.boolean(), "Whether this tool's results are never judged.", false),
    allowEmpty: setting(z.boolean(), "Whether an empty result is good, whatever the other keys ask for.", false),
    mustMatch: setting(pattern, "A pattern that the result must have."),
    mustNotMatch: setting(pattern, "A pattern that the result must not have."),
    requiredKeys: setting(list(item), "Keys that the result must have, as a JSON object or a list of such objects."),
    minLength: setting(count, "The least number of characters in the result, not counting wrappers."),
  };
}

/** All but `customRules`, which are rules in code and paths in a file. */
export function ruleSettingsShape(notation: Notation): Shape<Omit<RuleSettings, "customRules">> {
  const levels = z.record(z.string(), z.enum(["off", "warning", "error"]), {
    error: ({ input }) =>
      Array.isArray(input) ? "It sets the level of each rule by its id. Put your own rules in customRules." : undefined,
  });
  const loop = z.strictObject({
    repeats: setting(notation.count, "How often the same call may get the same result in a row.", 20),
    rounds: setting(notation.count, "The most rounds of tool calls after one user message."),
  });
  const silenced = z.record(z.string(), z.literal("off", "For one tool, a rule can only be `off`."));
  const tool = z.strictObject({
    ...contractShape(notation),
    rules: setting(silenced, "The rules that are `off` for this tool, by id; every name or pattern that fits counts."),
  });
  const flag = z.union([z.string(), z.number(), z.boolean()]);
  const sentences = (Object.keys(NOTICE_WORDING) as (keyof NoticeWording)[]).map((key) => [
    key,
    setting(sentenceLike(NOTICE_WORDING[key]), NOTICE_MEANINGS[key], NOTICE_WORDING[key]),
  ]);
  return {
    rules: setting(levels, "The level of each rule, by its id."),
    tools: setting(
      z.record(z.string(), tool),
      "What a good result looks like, by a tool's name or by a pattern such as `get_*`.",
    ),
    failureFields: setting(
      z.record(
        z.string().regex(/^[\p{L}\d_-]+$/u),
        z.union([flag, z.array(flag).min(1)], "It must be the value that means a failure, such as false, or a list."),
        { error: ({ code }) => (code === "invalid_key" ? "Give the field's own name, with no path." : undefined) },
      ),
      "Fields of structured output, each with the value or values by which it discloses a failure; `*` is any content.",
    ),
    loop: setting(loop, "The ceilings of the rule `runaway-loop`."),
    notice: setting(z.strictObject(Object.fromEntries(sentences)), "Your own wording for the sentences of a notice."),
  };
}

/** A slot that is never filled would reach end users in its braces. */
function sentenceLike(ours: string): z.ZodType<string> {
  const slotsIn = (text: string): string[] => text.match(/\{\w+\}/g) ?? [];
  const slots = slotsIn(ours);
  const fix = slots.length > 0 ? `Use only ${slots.join(" and ")}.` : "It takes none, so remove the braces.";
  return someText.refine(
    (text) => slotsIn(text).every((slot) => slots.includes(slot)),
    `It has a slot that this sentence cannot fill. ${fix}`,
  );
}

type Mention = { id: string; path: Mistake["path"] };

/** The rules that some settings name, which are found at `at`. */
export function rulesNamedIn({ rules = {}, tools = {} }: RuleSettings, at: Mistake["path"] = []): Mention[] {
  return [
    ...Object.keys(rules).map((id) => ({ id, path: [...at, "rules", id] })),
    ...Object.entries(tools).flatMap(([name, { rules }]) => rulesNamedIn({ rules }, [...at, "tools", name])),
  ];
}

/** Ids that two rules have, and ids of no rule in the settings or among `mentions`. */
export function ruleIdMistakes(settings: RuleSettings, mentions: Mention[] = []): Mistake[] {
  const { customRules = [] } = settings;
  const ids = [...RULES, ...customRules].map(({ id }) => id);
  const taken = customRules.flatMap(({ id }, index) =>
    ids.indexOf(id) < RULES.length + index
      ? [{ path: ["customRules", index], message: `The id ${id} is taken. Choose another.` }]
      : [],
  );
  const unknown = [...rulesNamedIn(settings), ...mentions]
    .filter(({ id }) => !ids.includes(id))
    .map(({ path }) => ({ path, message: `There is no such rule. Use one of: ${ids.join(", ")}.` }));
  return [...taken, ...unknown];
}

/** Options that hold the settings of the rules, and `more` beside them. */
export function withRuleSettings<More extends z.ZodRawShape>(
  more: More,
): z.ZodType<z.output<z.ZodObject<More>> & RuleSettings> {
  const customRules = z.array(custom(`a rule: ${RULE_SHAPE}`, isCustomRule)).optional();
  return z.strictObject({ ...more, ...ruleSettingsShape(IN_CODE), customRules }).superRefine((settings, context) => {
    for (const mistake of ruleIdMistakes(settings as RuleSettings)) context.addIssue({ code: "custom", ...mistake });
  }) as z.ZodType<z.output<z.ZodObject<More>> & RuleSettings>;
}

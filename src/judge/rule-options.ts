import {
  aBoolean,
  aCount,
  aPattern,
  aString,
  asObject,
  asString,
  type Check,
  fields,
  listOf,
  must,
  oneOf,
  recordOf,
  someText,
  UsageError,
} from "../core/index.ts";
import { NOTICE_WORDING } from "./notice-wording.ts";
import type { ToolContract } from "./results/contract.ts";
import { RULES } from "./rules/index.ts";
import type { CustomRule, RuleSettings } from "./settings.ts";
import { TOOL_KINDS } from "./steps/purpose.ts";

export const CONTRACT_FIELDS = {
  kind: oneOf(TOOL_KINDS),
  exempt: aBoolean,
  allowEmpty: aBoolean,
  mustMatch: aPattern,
  mustNotMatch: aPattern,
  requiredKeys: listOf(aString),
  minLength: aCount,
} satisfies Record<keyof ToolContract, Check>;

export const RULE_SHAPE = '{ id: "kebab-case-name", on: "request" or "reply", check(exchange) { … } }';

export function isCustomRule(value: unknown): value is CustomRule {
  const { id, on, check } = asObject(value);
  return (
    /^[a-z][a-z\d-]*$/.test(asString(id) ?? "") && (on === "request" || on === "reply") && typeof check === "function"
  );
}

const RULE_FIELDS = {
  rules: recordOf(oneOf(["off", "warning", "error"])),
  customRules: listOf(must(`a rule: ${RULE_SHAPE}`, isCustomRule)),
  tools: recordOf(fields(CONTRACT_FIELDS)),
  loop: fields({ repeats: aCount, rounds: aCount }),
  notice: fields(Object.fromEntries(Object.keys(NOTICE_WORDING).map((key) => [key, someText]))),
} satisfies Record<keyof RuleSettings, Check>;

/** Checks options that hold the settings of the rules, and `more` beside them. */
export function withRuleSettings(more: Record<string, Check> = {}): Check {
  return (value, path) => {
    if (Array.isArray(asObject(value).rules)) {
      throw new UsageError(`${path}.rules sets the level of each rule by its id. Put your own rules in customRules.`);
    }
    fields({ ...more, ...RULE_FIELDS })(value, path);
    const { rules = {}, customRules = [] } = value as RuleSettings;
    const ids = [...RULES, ...customRules].map((rule) => rule.id);
    const taken = ids.find((id, index) => ids.indexOf(id) < index);
    if (taken) throw new UsageError(`${path}.customRules uses the id ${taken}, which is taken. Choose another.`);
    const unknown = Object.keys(rules).find((id) => !ids.includes(id));
    if (unknown) throw new UsageError(`${path}.rules has no "${unknown}". Use: ${ids.join(", ")}.`);
  };
}

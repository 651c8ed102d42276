export { assessAnswer } from "./answer/assess.ts";
export { type Clause, isQuestion } from "./answer/clauses.ts";
export { hintsAtFailure } from "./answer/disclosure.ts";
export {
  type Answer,
  fieldLines,
  finalAnswer,
  isAnswerCall,
  mayBeJson,
  withoutReasoning,
} from "./answer/final-answer.ts";
export { failureFlagsIn } from "./answer/flags.ts";
export { isWrite } from "./answer/outgoing.ts";
export { proseFieldOf } from "./answer/prose-field.ts";
export { datesIn } from "./evidence/dates.ts";
export { withoutEvidence } from "./evidence/evidence.ts";
export { unsupportedSpecifics } from "./evidence/unsupported.ts";
export { inspect } from "./inspect.ts";
export {
  findingOf,
  judgeReply,
  judgeRequest,
  judgeTurns,
  onlyCustomRules,
  streamWatches,
  whyUnjudged,
} from "./judge.ts";
export { anyOf, plain } from "./lexicon.ts";
export { callableNames } from "./markup/leaks.ts";
export { splitNotice } from "./notice.ts";
export { countWords, promptWords } from "./reply/prompt-size.ts";
export { answerStart, hasSubstance } from "./reply/substance.ts";
export { classifyResult } from "./results/classify.ts";
export { contractFor, namesTool, type ToolContract, type ToolSettings } from "./results/contract.ts";
export { errorWith } from "./results/error-wording.ts";
export { broken, empty, type Failure, type FailureKind, isBroken } from "./results/failure.ts";
export { CORRECTION, isLabelled, LABELS, labelFor, repeatsOurNote, STANDING_ORDER } from "./results/label.ts";
export { isHtml, readHtml } from "./results/page/html.ts";
export { pageFailure } from "./results/page/judge.ts";
export { setOf } from "./results/patterns.ts";
export { type Observation, OverBudget, observationOf, type StreamWatch } from "./rule.ts";
export {
  contractShape,
  isCustomRule,
  RULE_SHAPE,
  ruleIdMistakes,
  ruleSettingsShape,
  rulesNamedIn,
  withRuleSettings,
} from "./rule-options.ts";
export { errorInSuccess, readsAsError } from "./rules/error-in-success.ts";
export { RULES } from "./rules/index.ts";
export { maskedFailure } from "./rules/masked-failure.ts";
export { overBudget } from "./rules/runaway-loop.ts";
export { restsOnBrokenSteps, toolFailure } from "./rules/tool-failure.ts";
export { promptedTools, toolsDropped } from "./rules/tools-dropped.ts";
export { type CustomRule, type Endings, isOff, type JudgeSettings, type RuleSettings } from "./settings.ts";
export { leavesOf } from "./steps/arguments.ts";
export { addDigests, outlineOf, turnsOfOutline } from "./steps/outline.ts";
export { onlyReads, purposeOf } from "./steps/purpose.ts";
export { ResultCache } from "./steps/result-cache.ts";
export { standingOf } from "./steps/standing.ts";
export { type FailedStep, hasFailed, type Step, stepsOf } from "./steps/steps.ts";
export { termsOf } from "./steps/terms.ts";

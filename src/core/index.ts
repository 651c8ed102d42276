export { untilAborted, within } from "./abort.ts";
export { BatchQueue } from "./batch-queue.ts";
export { Budget, BudgetExceeded, type BudgetLimits, budgetLimits } from "./budget.ts";
export { decodeText } from "./decode.ts";
export { digest } from "./digest.ts";
export { messageOf, shareAcrossCopies, UsageError } from "./errors.ts";
export {
  type AnsweredExchange,
  type AssistantTurn,
  blankReply,
  type Exchange,
  type Finish,
  type JsonPath,
  latestUserTurn,
  type ModelRequest,
  type NoticeRoom,
  type PromptTurn,
  type Reply,
  type StreamState,
  splitHosted,
  type TextCalls,
  type Tool,
  type ToolCall,
  type ToolResult,
  type Turn,
} from "./exchange.ts";
export { IN_FILE, numeric, wholeSeconds } from "./file-notation.ts";
export {
  ALL_RULES,
  blocks,
  type Crash,
  describeCrash,
  type Evidence,
  type Finding,
  isError,
  isNotice,
  type Severity,
  withoutContent,
} from "./finding.ts";
export { addTo, closure } from "./graph.ts";
export { asArray, asNumber, asObject, asString, isObject, type JsonObject, parseJson } from "./json.ts";
export {
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  closes,
  JsonScanner,
  OPEN_ARRAY,
  OPEN_OBJECT,
  opens,
  SPACE,
} from "./json-scanner.ts";
export { lazy } from "./lazy.ts";
export { hasTooManyValues, MAX_BODY_BYTES, MAX_NESTING, MAX_VALUES } from "./limits.ts";
export { matchesOf, matchFrom } from "./matches.ts";
export { contains, pathFrom } from "./paths.ts";
export { parsePythonRepr } from "./python-repr.ts";
export {
  type Attempt,
  allFindings,
  type CallOutcome,
  type CallRecord,
  type Intervention,
  interventionsOf,
  type ProbeRecord,
  type Recorder,
  type ResultRecord,
  wouldBlock,
} from "./record.ts";
export { blankKeys, blankReport, realSecrets, redact, replaceKeys, secretsIn, withPieces } from "./redact.ts";
export { repeat } from "./repeat.ts";
export {
  buildReport,
  countVerdicts,
  EXIT_STATUS,
  type Item,
  judgedItem,
  type Report,
  type Verdict,
  verdictOf,
  withGap,
} from "./report.ts";
export {
  custom,
  headersIn,
  httpUrl,
  IN_CODE,
  identifier,
  MAX_SECONDS,
  type Notation,
  parsed,
  type Shape,
  setting,
  someFunction,
  someText,
  toJsonSchema,
} from "./schemas.ts";
export { endsSentence, sentencesOf } from "./sentences.ts";
export type { Remembered, RunUsage, Shared } from "./shared.ts";
export { type Counts, fisher, holm, type Interval, passK, type Rate, rateOf, trialsToTell } from "./statistics.ts";
export { clip, fillSlots, HEADER_VALUE, isBlank, isHttpUrl, plural } from "./text.ts";
export { type Mistake, validate } from "./validate.ts";

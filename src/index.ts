// The library. Every name here is a promise for good, and nothing here may load the CLI, the ledger or a config parser.

export {
  type AnsweredExchange,
  Budget,
  BudgetExceeded,
  type BudgetLimits,
  type Exchange,
  type Finding,
} from "./core/index.ts";
export { type CustomRule, type FailureKind, inspect } from "./judge/index.ts";
export {
  type AgentModel,
  type AgentOptions,
  type AgentResult,
  type AgentTool,
  type AgentToolCall,
  type Contract,
  checked,
  type GuardedFetchOptions,
  type GuardOutputOptions,
  guardedFetch,
  guardOutput,
  type OutputResult,
  type OutputStages,
  runAgent,
  type ToolContext,
  ToolFailure,
  type WebReader,
  type WebReaderOptions,
  webReader,
} from "./library/index.ts";

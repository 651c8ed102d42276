// The library. Every name here is a promise for good, and nothing here may load the CLI, the ledger or a config parser.

export { Budget, BudgetExceeded, type BudgetLimits } from "./core/budget.ts";
export type { AnsweredExchange, Exchange } from "./core/exchange.ts";
export type { Finding } from "./core/finding.ts";
export type { AgentModel } from "./library/agent/model.ts";
export type { AgentOptions } from "./library/agent/options.ts";
export type { AgentResult, AgentToolCall } from "./library/agent/result.ts";
export { runAgent } from "./library/agent/run-agent.ts";
export { guardedFetch } from "./library/fetch/guarded-fetch.ts";
export type { GuardedFetchOptions } from "./library/fetch/options.ts";
export {
  type GuardOutputOptions,
  guardOutput,
  type OutputResult,
  type OutputStages,
} from "./library/output/guard-output.ts";
export { checked } from "./library/tools/checked.ts";
export type { Contract } from "./library/tools/contract.ts";
export type { AgentTool, ToolContext } from "./library/tools/tool.ts";
export { ToolFailure } from "./library/tools/tool-failure.ts";
export { type WebReader, type WebReaderOptions, webReader } from "./library/tools/web-reader.ts";
export { inspect } from "./judge/inspect.ts";
export type { FailureKind } from "./judge/results/failure.ts";
export type { CustomRule } from "./judge/rule.ts";

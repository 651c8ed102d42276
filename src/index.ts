// The library. Every name here is a promise for good, and nothing here may load the CLI, the ledger or a config parser.

export { Budget, BudgetExceeded, type BudgetLimits } from "./core/budget.ts";
export type { AnsweredExchange, Exchange } from "./core/exchange.ts";
export type { Finding } from "./core/finding.ts";
export type { AgentModel } from "./guard/agent/model.ts";
export type { AgentOptions } from "./guard/agent/options.ts";
export type { AgentResult, AgentToolCall } from "./guard/agent/result.ts";
export { runAgent } from "./guard/agent/run-agent.ts";
export { guardedFetch } from "./guard/fetch/guarded-fetch.ts";
export type { GuardedFetchOptions } from "./guard/fetch/options.ts";
export {
  type GuardOutputOptions,
  guardOutput,
  type OutputResult,
  type OutputStages,
} from "./guard/output/guard-output.ts";
export { checked } from "./guard/tools/checked.ts";
export type { Contract } from "./guard/tools/contract.ts";
export type { AgentTool, ToolContext } from "./guard/tools/tool.ts";
export { ToolFailure } from "./guard/tools/tool-failure.ts";
export { type WebReader, type WebReaderOptions, webReader } from "./guard/tools/web-reader.ts";
export { inspect } from "./judge/inspect.ts";
export type { FailureKind } from "./judge/results/failure.ts";
export type { CustomRule } from "./judge/rule.ts";

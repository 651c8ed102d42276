export { type AgentModel, agentModel } from "./agent/model.ts";
export type { AgentOptions } from "./agent/options.ts";
export type { AgentResult, AgentToolCall } from "./agent/result.ts";
export { runAgent } from "./agent/run-agent.ts";
export { guardedFetch } from "./fetch/guarded-fetch.ts";
export type { GuardedFetchOptions } from "./fetch/options.ts";
export { headerMapOf, headersOf } from "./fetch/send.ts";
export type { Classifier } from "./output/classifiers.ts";
export { find, type Pattern } from "./output/find.ts";
export {
  type GuardOutputOptions,
  guardAnswer,
  guardOutput,
  type OutputResult,
  type OutputStages,
  UNSEEN,
} from "./output/guard-output.ts";
export type { Shaper } from "./output/shapers.ts";
export type { AttemptFailure } from "./tools/attempt-failure.ts";
export { delayAfter } from "./tools/backoff.ts";
export { textOf } from "./tools/charset.ts";
export { checked } from "./tools/checked.ts";
export type { Contract } from "./tools/contract.ts";
export { readMcpResult } from "./tools/mcp-result.ts";
export { markChecked } from "./tools/nesting.ts";
export { type AgentTool, contextIn, isBudget, type ToolContext } from "./tools/tool.ts";
export { detailsOf, ToolFailure } from "./tools/tool-failure.ts";
export { isPublic } from "./tools/web/address.ts";
export { type WebReader, type WebReaderOptions, webReader } from "./tools/web-reader.ts";

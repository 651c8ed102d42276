export { type Agent, type Delivery, runOnce } from "./agent.ts";
export { type Ceilings, DEFAULT_CEILINGS, type Session, underCeilings } from "./ceilings.ts";
export { attend, runChild, start } from "./child.ts";
export { agentSettings, dotenvSecrets, type Settings } from "./dotenv.ts";
export { breakResponse, brokenResponse, brokenText } from "./faults/break-tool.ts";
export { FAULT_NAMES, FAULTS, type Fault, isModelFault } from "./faults/faults.ts";
export { breakModelPath, MODEL_FAULTS } from "./faults/model-faults.ts";
export { TOOL_FAULT_NAMES, TOOL_FAULTS, type ToolFault } from "./faults/tool-faults.ts";
export { type AgentGateway, type Interception, openGateway } from "./gateway.ts";
export { sendingLookAlikesOnce } from "./look-alikes.ts";
export { type ModelCall, modelCallIn, replyIn } from "./model-call.ts";
export { type ObservedRun, observeRun, SIGNED_CALLS } from "./observe.ts";
export { linesOf, type OutputStyle, readableText } from "./output.ts";
export { fill, placeholdersIn, textOf, type Values } from "./placeholders.ts";
export { runPool } from "./pool.ts";
export { PROVIDERS } from "./providers.ts";
export { isModelRead, READS } from "./reads.ts";
export { runReset } from "./reset.ts";
export { describeRoutes, planRoutes, type Route } from "./routes.ts";
export {
  errorAnswer,
  type HttpAnswer,
  type ReceivedCall,
  replyOf,
  type Script,
  type ScriptedAnswer,
  type ScriptedModel,
  scriptedSend,
  startScriptedModel,
} from "./scripted-model.ts";
export { type Answer, isListening, type Service, type ServiceReply, sendToService } from "./service.ts";
export type { Tampering } from "./tamper.ts";
export { rolesIn } from "./tool-roles.ts";
export { type SeenRequest, Writes } from "./writes.ts";

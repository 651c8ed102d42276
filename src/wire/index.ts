export { type Addition, amendStream, amendWhole } from "./amend.ts";
export { errorIn, readTime } from "./content.ts";
export type { ProviderState, StreamedReply, WireError } from "./dialect.ts";
export {
  APIS,
  type Api,
  DIALECTS,
  type Dialect,
  dialectAt,
  dialectOf,
  hasModelPath,
  isModelCall,
  queryOf,
  withoutQuery,
} from "./dialects.ts";
export { FRAMINGS, type Frame, Framer, type Framing, frameWith, joinFrames } from "./frames.ts";
export { answerOf, History, isOutOfStep } from "./history.ts";
export { asksModel, isInference } from "./inference.ts";
export { type JsonNode, JsonOutline, nestsDeeperThan } from "./json-outline.ts";
export { isMessage } from "./messages/forms.ts";
export { notRunItems } from "./openai-responses/withheld.ts";
export { readStreamedReply, readWholeReply, StreamReader } from "./read-reply.ts";
export { labelResult, replaceResult } from "./results.ts";
export { type Edit, splice, valueAt } from "./splice.ts";
export { answerWatch, inProtocol, liftReply, liftRequest } from "./text-calls/lift.ts";
export { readRow, readTranscript } from "./transcript.ts";
export { UnreadableRow } from "./unreadable.ts";
export { callsOf, statementIds, withheldBy } from "./withheld.ts";
export { type RenderedReply, renderReply } from "./write-reply.ts";

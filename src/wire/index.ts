export { type Addition, amendStream, amendWhole } from "./amend.ts";
export { errorIn, readContent, readTime, textOf } from "./content.ts";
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
export { isFromModel, isMessage, toWire } from "./messages/forms.ts";
export { chatMessages, type Part, partsOf } from "./messages/parts.ts";
export { notRunItems } from "./openai-responses/withheld.ts";
export { readStreamedReply, readWholeReply, StreamReader } from "./read-reply.ts";
export { labelResult, replaceResult } from "./results.ts";
export { type Edit, splice, valueAt } from "./splice.ts";
export { answerWatch, inProtocol, liftReply, liftRequest } from "./text-calls/lift.ts";
export { apiOfReply, isSaid, type Recording, readRow, readTranscript } from "./transcript.ts";
export { UnreadableRow } from "./unreadable.ts";
export { callsOf, statementIds, withheldBy } from "./withheld.ts";
export { type RenderedReply, renderReply } from "./write-reply.ts";

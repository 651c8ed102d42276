import type { JsonObject, JsonPath, ModelRequest, Reply, StreamState, Turn } from "../core/index.ts";
import type { Framing, WrittenFrame } from "./frames.ts";
import type { Edit } from "./splice.ts";

export type StreamedReply = Reply & { stream: StreamState };

/** An error of ours, to be worded in the client's dialect. */
export interface WireError {
  status: number;
  code: string;
  message: string;
  /** Those of the provider's own error, which take the place of ours. */
  codes?: JsonObject;
}

/** A place in a reply's body, or in one event of its stream, that holds its text, its sound or a call's arguments. */
export interface Slot {
  path: JsonPath;
  holds: "text" | "sound" | "arguments";
  /** It holds again, whole, what earlier events brought piece by piece. */
  isRepeat?: boolean;
}

/** What a request has its provider do or keep, besides answering. */
export interface ProviderState {
  /** The provider may write somewhere, with a tool that it hosts or into a conversation that it stores. */
  acts?: boolean;
  /** The id of the stored reply, or the stored item, that the request goes on from. */
  continues?: string;
  /** The reply is fetched later, from the provider that the client knows. */
  isDeferred?: boolean;
  /** The reply will be tied to all that was sent before it, so later turns must send that unchanged. */
  binds?: boolean;
  /** The history holds blocks that are tied in that way. */
  isBound?: boolean;
}

/** Everything that differs between model APIs. Readers never throw on an odd shape: they skip it. */
export interface DialectDefinition {
  /** Matches the end of a model call's path, from where every provider spells it alike. */
  endpoint: RegExp;
  /** Its paths begin with `/v1`, which a client may leave to the upstream's URL. */
  isVersioned?: boolean;
  /** Where a request names its model: in this field of the body, or in the path. */
  modelAt: JsonPath | "path";
  /** How a stream that was asked for at `path` is framed. */
  framing(path: string): Framing;
  /** The header that holds a key, if that is not `Authorization: Bearer`. */
  keyHeader?: string;
  /** What the API wants in every request. */
  requiredHeaders?: Record<string, string>;
  /** Its official SDKs send a request again after any 5xx, whatever `x-should-retry` says. */
  ignoresRetryHeader?: boolean;

  /** `undefined` when the body is not a request of this dialect. `path` includes the query. */
  readRequest(body: JsonObject, path: string): ModelRequest | undefined;
  readState(body: JsonObject): ProviderState;
  readReply(body: JsonObject, reply: Reply): void;
  /** Returns the function that adds one stream event to `reply`. */
  readStream(reply: StreamedReply): (event: JsonObject) => void;
  /** In order. A slot may be named that holds nothing. */
  slotsIn(bodyOrEvent: JsonObject): Slot[];

  /** Puts `label` before the tool result at `path`, and sets the error flag where there is one. */
  labelResult(body: JsonObject, path: JsonPath, label: string): Edit[];
  replaceResult(body: JsonObject, path: JsonPath, text: string): Edit[];
  addSystemLine(body: JsonObject, line: string): Edit[];
  addTurns(body: JsonObject, turns: Turn[]): Edit[];
  /** For a conversation or a thread: the body of the request after this one and its reply, with no turn yet. */
  nextBody?(body: JsonObject, replyId?: string): JsonObject;
  /** Mends a request that goes on from a reply of ours, which the provider does not know. See `withheld.ts`. */
  afterWithheld?(body: JsonObject): Edit[];
  /** Continues a body from `writeRequest` with the provider's own message, whose signed blocks it wants back. */
  addReply(reply: JsonObject): Edit[];

  writeRequest(request: ModelRequest): { path: string; body: JsonObject };
  writeReply(reply: Reply, model: string): JsonObject;
  /** The frames of a whole stream, with one for each of the `pieces` of the reply's text. */
  writeStream(reply: Reply, model: string, pieces: string[]): WrittenFrame[];
  errorBody(error: WireError): JsonObject;
  /** A frame on which the dialect's official SDKs raise. */
  errorFrame(error: WireError): WrittenFrame;
}

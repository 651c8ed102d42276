// Custom rules and stored bodies make these types public. A field that is marked as internal is left out of the
// published types, so it may still change. The others are listed in docs/reference/rules.md.

/** One model call in a form that no longer depends on its API dialect. Rules read nothing else. */
export interface Exchange {
  request: ModelRequest;
  /** Absent until the model has answered, and when the upstream answered with an error status. */
  reply?: Reply;
  /** When the call was made, in milliseconds since 1970. */
  time?: number;
}

export interface AnsweredExchange extends Exchange {
  reply: Reply;
}

export type JsonPath = readonly (string | number)[];

export interface ModelRequest {
  model?: string;
  turns: Turn[];
  /** Absent when a log does not say which tools were offered, which is not the same as none. */
  tools?: Tool[];
  toolChoice: "auto" | "none" | "required";
  stream: boolean;
  /** @internal */
  maxTokens?: number;
  /** @internal The server holds earlier turns, and perhaps tools, that this request does not show. */
  hiddenHistory?: boolean;
  /** @internal Set when the provider keeps the request, or parts of it are left to what it kept. */
  stored?: StoredParts;
  /** @internal It holds a token that continues a paused reply. */
  resumes?: boolean;
  /** @internal The caller allowed the server to drop or compact early turns. */
  mayShorten?: boolean;
  /** @internal The caller asked for JSON, so a reply that is JSON is no leaked call. */
  wantsJson?: boolean;
  /** @internal The part of the request that holds the schema of that JSON. */
  answerFormat?: unknown;
  /** @internal The prompt offers the tools, and the model writes its calls as text in this protocol. */
  textCalls?: TextCalls;
}

export type TextCalls = "react" | "json-action" | "code" | "xml" | "hermes";

/** Where a notice goes in a reply's text, and the languages that quote it there, from the inside out. */
export interface NoticeRoom {
  fromEnd: number;
  within: ("python" | "json")[];
}

/** @internal */
interface StoredParts {
  /** The id of the reply that it goes on from. */
  after?: string;
  /** The id of the conversation that it goes on from, and is added to. */
  conversation?: string;
  /** Items of earlier replies that it gives by id, each with its place among the turns. */
  items?: { id: string; at: number }[];
  /** It has a part that no earlier call shows, such as a stored prompt. */
  isPartial?: boolean;
  /** A later request can go on from it. */
  isKept: boolean;
  /** Later requests inherit its tools and its system prompt. */
  isThread?: boolean;
  /** How many of the first turns it does not add to the history: instructions for this call, and restored turns. */
  skip: number;
}

export interface Tool {
  name: string;
  description?: string;
  /** A JSON Schema. Absent for free-form and built-in tools. */
  parameters?: unknown;
  /** @internal The provider's own (search, code execution, MCP), or loaded on demand, so not in the prompt. */
  builtIn?: boolean;
}

export interface ToolCall {
  id?: string;
  name: string;
  /** JSON text as the model wrote it, so it may not parse. */
  arguments: string;
  /** @internal A custom or built-in call, whose name and input follow no schema in the request. */
  freeForm?: boolean;
  /** @internal Stands for the arguments, in a history of which only an outline is known. */
  digest?: string;
}

export type Turn = PromptTurn | AssistantTurn | ToolResult;

export interface PromptTurn {
  role: "system" | "user";
  text: string;
  /** @internal Holds an image, a file or audio, which may be the source of anything in the answer. */
  hasMedia?: boolean;
}

export interface AssistantTurn {
  role: "assistant";
  text: string;
  calls: ToolCall[];
  /** @internal Only of a turn that we add. */
  reasoning?: string;
  /** @internal Tools that the provider ran by itself. Their results are not visible to us. */
  serverActions: string[];
}

export interface ToolResult {
  role: "tool";
  text: string;
  tool?: string;
  /** The call that this answers, when the request holds it. */
  call?: ToolCall;
  /** @internal The id of that call, when the request does not hold it. */
  callId?: string;
  /** @internal Stands for the text, in a history of which only an outline is known. */
  digest?: string;
  /** @internal The dialect's own error flag is set. */
  flagged?: boolean;
  /** @internal */
  hasMedia?: boolean;
  /** @internal Where the result sits in the request body, for splices. */
  path?: JsonPath;
  /** @internal It is only this part of the string at `path`. */
  span?: readonly [start: number, end: number];
  /** @internal The agent's code printed it, and it may not have the form in which the tool returned it. */
  isDerived?: boolean;
}

/** `paused` is a turn that the provider will continue; `failed` is a reason that itself names a failure. */
export type Finish = "stop" | "calls" | "length" | "filtered" | "paused" | "failed" | "other";

export interface Reply {
  text: string;
  reasoning: string;
  refusal: string;
  calls: ToolCall[];
  /** @internal */
  serverActions: string[];
  /** @internal The calls among them, each with its result once the reply shows that. */
  hosted?: { call: ToolCall; result?: Pick<ToolResult, "text" | "flagged" | "hasMedia"> }[];
  /** @internal */
  hasMedia: boolean;
  finish?: Finish;
  /** @internal The provider's own word for `finish`. */
  finishReason?: string;
  /** Cached tokens included. */
  inputTokens?: number;
  outputTokens?: number;
  /** @internal The text of an error that came under a success status. */
  error?: string;
  /** @internal The fields of that error on which clients branch, such as `type` and `code`. */
  errorCodes?: Record<string, unknown>;
  /** @internal Only a handle, with which the client fetches the reply later. */
  isDeferred?: boolean;
  /** @internal It has more choices than this first one, and they are not read. */
  hasOtherChoices?: boolean;
  /** @internal The ids by which a later request may refer to it, or to its items. */
  ids?: string[];
  /** @internal The model's own text, when the calls or the final answer were read out of it. */
  written?: { text: string; isFinal?: boolean; room?: NoticeRoom };
  /** @internal Set for a reply that came as a stream. */
  stream?: StreamState;
  /** @internal Rebuilt from a transcript, which keeps no finish reason or token counts. */
  fromTranscript?: boolean;
  /** @internal The reply's own time stamp, in milliseconds since 1970. */
  time?: number;
}

export interface StreamState {
  /** The dialect's closing event arrived. */
  terminated: boolean;
  /** The last call is still receiving its arguments. */
  callOpen: boolean;
  /** Frames that should have held JSON and did not. */
  unreadableFrames: number;
  /** Pieces of a call that name no call they belong to. */
  strayFragments: number;
  /** Calls that came whole but without the index that some clients need. */
  unindexedCalls: number;
}

export function blankReply(): Reply {
  return { text: "", reasoning: "", refusal: "", calls: [], serverActions: [], hasMedia: false };
}

/** A reply as turns: a step for each tool that the provider ran in plain sight, and then the rest of it. */
export function splitHosted(reply: Reply): { steps: Turn[]; rest: Reply } {
  const shown = reply.hosted?.flatMap(({ call, result }) => (result ? { call, result } : [])) ?? [];
  if (shown.length === 0) return { steps: [], rest: reply };
  const steps = shown.flatMap(({ call, result }): Turn[] => [
    { role: "assistant", text: "", calls: [call], serverActions: [] },
    { role: "tool", tool: call.name, call, ...result },
  ]);
  const names = [...new Set(shown.map(({ call }) => call.name))];
  const serverActions = reply.serverActions.filter((action) => !names.some((name) => action.startsWith(name)));
  return { steps, rest: { ...reply, serverActions, hosted: undefined } };
}

/** The index of the latest user message, or -1. What follows it is the work on the current request. */
export function latestUserTurn(turns: readonly Turn[]): number {
  return turns.findLastIndex((turn) => turn.role === "user");
}

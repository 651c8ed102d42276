import {
  asObject,
  asString,
  blankReply,
  type Finish,
  isObject,
  type JsonObject,
  parseJson,
  type Reply,
  splitHosted,
  type ToolCall,
  type ToolResult,
  type Turn,
} from "../core/index.ts";

// What the dialects' readers and writers have in common.

export interface Content {
  text: string;
  hasMedia: boolean;
}

/** Reads content that is a string or a list of parts. Any part that is not text counts as media. */
export function readContent(content: unknown): Content {
  if (!Array.isArray(content)) return { text: textOf(content), hasMedia: false };
  const texts = content.map((part) => asString(part) ?? asString(asObject(part).text));
  return { text: texts.filter((text) => text !== undefined).join("\n"), hasMedia: texts.includes(undefined) };
}

/** A string as it is, nothing as "", and anything else as JSON. */
export function textOf(value: unknown): string {
  try {
    return asString(value) ?? (value === undefined || value === null ? "" : JSON.stringify(value));
  } catch {
    // A reply has no limit on nesting, and `JSON.parse` goes deeper than `JSON.stringify` can.
    return '{"nested":"too deep to be read"}';
  }
}

/** A call's arguments for the dialects that carry them as an object. */
export function argumentsOf(call: ToolCall): JsonObject {
  return asObject(parseJson(call.arguments));
}

/** Collects a request's turns, and pairs each result with its call by id, or else by name and order. */
export class Conversation {
  readonly turns: Turn[] = [];
  readonly #byId = new Map<string, ToolCall>();
  #unanswered: ToolCall[] = [];

  addPrompt(role: "system" | "user", content: Content): void {
    this.turns.push({ role, ...content });
  }

  /** Dialects that list an assistant's text and calls as separate items still make one turn of them. */
  addAssistant(whole: Reply): void {
    const { steps, rest: said } = splitHosted(whole);
    for (const turn of steps) {
      if (turn.role === "assistant") this.addAssistant({ ...blankReply(), calls: turn.calls });
      else this.turns.push(turn);
    }
    if (steps.length > 0 && !said.text && said.calls.length + said.serverActions.length === 0) return;
    const { calls, serverActions } = said;
    // A turn has no field for a refusal or for media, yet a turn of nothing else is not empty.
    const text = said.text || said.refusal;
    if (said.hasMedia && !text) serverActions.push("media");
    for (const call of calls) if (call.id) this.#byId.set(call.id, call);
    const last = this.turns.at(-1);
    if (last?.role === "assistant") {
      last.text += last.text && text ? `\n${text}` : text;
      for (const call of calls) last.calls.push(call);
      for (const action of serverActions) last.serverActions.push(action);
    } else {
      this.turns.push({ role: "assistant", text, calls, serverActions });
      this.#unanswered = [];
    }
    for (const call of calls) this.#unanswered.push(call);
  }

  addResult(callId: string | undefined, result: Omit<ToolResult, "role" | "call">): void {
    const call = (callId ? this.#byId.get(callId) : undefined) ?? this.#nextUnanswered(callId, result.tool);
    const pairing = call || !callId ? { call } : { callId };
    this.turns.push(Object.assign({ role: "tool" as const }, pairing, result, { tool: call?.name ?? result.tool }));
  }

  #nextUnanswered(callId: string | undefined, name: string | undefined): ToolCall | undefined {
    const index = this.#unanswered.findIndex((call) => !(callId && call.id) && (!name || call.name === name));
    return index === -1 ? undefined : this.#unanswered.splice(index, 1)[0];
  }
}

/** What some servers write in every chunk before the last, in place of null. */
const STILL_GOING = new Set(["", "null", "FINISH_REASON_UNSPECIFIED"]);

export function setFinish(reply: Reply, reason: unknown, meanings: Record<string, Finish>): void {
  if (typeof reason !== "string" || STILL_GOING.has(reason)) return;
  reply.finishReason = reason;
  reply.finish = Object.hasOwn(meanings, reason) ? meanings[reason] : "other";
}

/** For the dialects that have no separate reason for a turn that ends in calls. */
export function finishCalls(reply: Reply): void {
  if (reply.finish === "stop" && reply.calls.length > 0) reply.finish = "calls";
}

/** @internal */
export function addHosted(reply: Reply, step: NonNullable<Reply["hosted"]>[number]): void {
  reply.hosted ??= [];
  reply.hosted.push(step);
}

/** The provider's word for how a reply that we write ends. */
export function finishWord(reply: Reply, meanings: Record<string, Finish>): string | undefined {
  const words = Object.keys(meanings);
  const wordFor = (finish: Finish): string | undefined => words.find((word) => meanings[word] === finish);
  return reply.finishReason ?? wordFor(reply.finish ?? (reply.calls.length > 0 ? "calls" : "stop")) ?? wordFor("stop");
}

/** From a Unix time in seconds or milliseconds, or an ISO date. Zero stands for "unknown" on several servers. */
export function readTime(stamp: unknown): number | undefined {
  const time = typeof stamp === "number" ? (stamp < 1e11 ? stamp * 1000 : stamp) : Date.parse(asString(stamp) ?? "");
  return time > 0 ? time : undefined;
}

/** The error in a body or a stream event, in any of the shapes that servers use. */
export function errorIn(body: JsonObject): string | undefined {
  const { error } = body;
  if (typeof error === "string" && error !== "") return error;
  if (isObject(error) && Object.values(error).some(Boolean)) return asString(error.message) || textOf(error);
  if (body.object === "error" || body.type === "error") return asString(body.message) || "an error with no message";
  return undefined;
}

/** Keeps the first error of a reply, with its codes. */
export function readError(body: JsonObject, reply: Reply): void {
  if (reply.error !== undefined) return;
  reply.error = errorIn(body);
  if (reply.error === undefined) return;
  const { type, code, status, param, details } = isObject(body.error) ? body.error : body;
  const isCode = (value: unknown): boolean =>
    typeof value === "number" || (typeof value === "string" && value !== "error" && /^[\w.[\]-]{1,100}$/.test(value));
  const codes = Object.entries({ type, code, status, param }).filter(([, value]) => isCode(value));
  // Anthropic names the cause one level down.
  const { error_code } = asObject(details);
  if (isCode(error_code)) codes.push(["details", { error_code }]);
  if (codes.length > 0) reply.errorCodes = Object.fromEntries(codes);
}

/** The text of all system turns, for the dialects that keep it outside the messages. */
export function systemText(turns: Turn[]): string | undefined {
  return turns.flatMap((turn) => (turn.role === "system" ? [turn.text] : [])).join("\n\n") || undefined;
}

/** For the dialects in which the results of one round must share one message. System turns are left out. */
export function runsBySide(turns: Turn[]): { isModel: boolean; turns: Turn[] }[] {
  const runs: { isModel: boolean; turns: Turn[] }[] = [];
  for (const turn of turns) {
    if (turn.role === "system") continue;
    const isModel = turn.role === "assistant";
    const last = runs.at(-1);
    if (last?.isModel === isModel) last.turns.push(turn);
    else runs.push({ isModel, turns: [turn] });
  }
  return runs;
}

import {
  isObject,
  type JsonObject,
  type NoticeRoom,
  parseJson,
  parsePythonRepr,
  type Reply,
  type Tool,
  type ToolCall,
  type ToolResult,
} from "../../core/index.ts";

/** What a request tells the model before its first turn. */
export interface Offer {
  prompt: string;
  /** Empty when the prompt names its tools only in prose. */
  tools: Tool[];
  wantsJson?: boolean;
}

/** One message of the model, as its framework will read it. */
interface Said {
  /** What is meant for the user. */
  text: string;
  calls: ToolCall[];
  /** The framework ends the task with `text`. */
  isFinal?: boolean;
  room?: NoticeRoom;
}

export interface Span {
  start: number;
  end: number;
}

/** A result, and where it is in its message. With no call, it is something else that the framework tells the model. */
export type Found = Span & Pick<ToolResult, "flagged" | "isDerived"> & { call?: ToolCall };

/** How a framework's history holds calls and results as text. */
export interface TextHistory {
  /** `undefined` for a message that is not in the protocol. */
  read(text: string, offer: Offer): Said | undefined;
  /** The results in the message after the model's. `undefined` when the user speaks, and none for a reminder. */
  resultsIn(text: string, before: { text: string; calls: ToolCall[]; isFinal?: boolean }): Found[] | undefined;
  /** Calls that have their results in the same message. `from` is where the first of them begins. */
  stepsIn?(text: string, offer: Offer): { from: number; found: Found[] } | undefined;
}

/** A way of calling tools that a prompt teaches. */
export interface TextProtocol extends TextHistory {
  isTaught(prompt: string): boolean;
  toolsIn(prompt: string): Tool[];
  /** The reply's calls, or else its text as the final answer. */
  write(reply: Pick<Reply, "text" | "calls">, offer: Offer): string;
  /** Opens an answer whose notice has to go before the end of the reply. */
  answerOpening?: RegExp;
}

export const AT_END: NoticeRoom = { fromEnd: 0, within: [] };

export function callOf(name: string, args: JsonObject, freeForm?: true): ToolCall {
  return { name, arguments: JSON.stringify(args), freeForm };
}

/** JSON, or the same as Python prints it. */
export function parseLiteral(text: string): unknown {
  return parseJson(text) ?? parsePythonRepr(text);
}

/** The object with which a text begins, whatever follows it. */
export function leadingObject(text: string): JsonObject | undefined {
  if (!text.startsWith("{")) return undefined;
  let depth = 0;
  let quote = "";
  for (let at = 0; at < text.length; at++) {
    const letter = text[at];
    if (letter === "\\") at++;
    else if (quote) quote = letter === quote ? "" : quote;
    else if (letter === '"' || letter === "'") quote = letter;
    else if (letter === "{" && ++depth > 64) break;
    else if (letter === "}" && --depth === 0) {
      const value = parseLiteral(text.slice(0, at + 1));
      return isObject(value) ? value : undefined;
    }
  }
  return undefined;
}

export function trimmed(text: string, start: number, end: number): Span {
  const part = text.slice(start, end);
  const length = part.trim().length;
  const from = length === 0 ? start : start + part.length - part.trimStart().length;
  return { start: from, end: from + length };
}

/** Where `mark` next begins, or the end of the text. */
export function until(text: string, mark: string, from = 0): number {
  const at = text.indexOf(mark, from);
  return at === -1 ? text.length : at;
}

/** Markup that prose shows as code is an example. A fence around the whole message is only a habit. */
export function isExample(text: string, at: number): boolean {
  const before = text.slice(0, at).trimStart();
  return before.endsWith("`") || (!before.startsWith("```") && before.split("```").length % 2 === 0);
}

import { asArray, asObject, type JsonObject } from "../../core/index.ts";
import { isFromModel, toWire } from "../../wire/index.ts";
import type { Entry, Form, Logged } from "./forms/form.ts";

/** Where and when a message was logged. */
export interface Stamp {
  line: number;
  time?: number;
}

/** A conversation that was put together from lines, or a part of a long one. */
export interface Session extends Logged {
  line: number;
  form: Form;
  /** One for each message. */
  stamps: Stamp[];
  /** It starts with the end of the part before it. */
  isContinued: boolean;
}

interface Line extends Stamp {
  messages: unknown[];
  size: number;
  isAside?: boolean;
}

interface Thread {
  form: Form;
  line: number;
  /** By the id of their entries. */
  groups: Map<unknown, Line[]>;
  size: number;
  model?: unknown;
  hasGap?: boolean;
  isContinued?: boolean;
  last?: unknown;
}

/** A longer conversation is judged in parts, each with up to a quarter of this from the part before. */
const PART_BYTES = 8 * 2 ** 20;
const ALL_BYTES = 32 * 2 ** 20;
/** What a line costs, however short it is. */
const OVERHEAD = 300;

/** Gathers the entries of one file into conversations, in bounded memory. Each method returns those that it ends. */
export class Sessions {
  /** The least recently used comes first. */
  readonly #threads = new Map<string, Thread>();
  #current = "";
  #size = 0;
  #hasGap = false;

  add(entry: Entry, form: Form, line: number, bytes: number): Session[] {
    const key = entry.thread ?? this.#current;
    const thread: Thread = this.#threads.get(key) ?? { form, line, groups: new Map(), size: 0 };
    const { groups } = thread;
    this.#current = key;
    this.#threads.delete(key);
    this.#threads.set(key, thread);
    thread.model = entry.model ?? thread.model;
    thread.hasGap ||= this.#hasGap;
    this.#hasGap = false;
    if (entry.interrupts && isRemark(groups.get(thread.last))) groups.delete(thread.last);
    if (entry.isSummary && groups.size > 1) return [];

    const ended: Session[] = [];
    const id = entry.id ?? Symbol();
    const isTurn = (): boolean =>
      wireOf(groups.get(thread.last)).some(isFromModel) && !wireOf([entry]).some(isFromModel);
    if (thread.size > PART_BYTES && entry.messages.length > 0 && isTurn()) {
      ended.push(...sessionOf(key, thread));
      this.#shorten(thread, line);
    }
    const size = OVERHEAD + (entry.messages.length > 0 ? bytes : 0);
    if (entry.messages.length > 0 || entry.replaces) {
      if (!groups.has(id)) thread.last = id;
      const group = (!entry.replaces && groups.get(id)) || [];
      group.push({ messages: entry.messages, line, time: entry.time, size, isAside: entry.isAside });
      groups.set(id, group);
    }
    thread.size += size;
    this.#size += size;
    for (const oldest of this.#threads.keys()) {
      if (this.#size <= ALL_BYTES) break;
      ended.push(...this.#end(oldest));
    }
    return ended;
  }

  /** A line could not be read, and may have been a call or its result. */
  noteGap(): void {
    this.#hasGap = true;
  }

  /** Ends the run of messages that name no conversation. */
  endRun(): Session[] {
    this.#hasGap = false;
    return this.#end("");
  }

  endAll(): Session[] {
    return [...this.#threads.keys()].flatMap((key) => this.#end(key)).sort((a, b) => a.line - b.line);
  }

  #end(key: string): Session[] {
    const thread = this.#threads.get(key);
    if (!thread) return [];
    this.#threads.delete(key);
    this.#size -= thread.size;
    return sessionOf(key, thread);
  }

  /** Keeps the latest lines, the opening prompt and the user's last request. */
  #shorten(thread: Thread, line: number): void {
    const all = [...thread.groups];
    const request = all.findLastIndex(([, lines]) => wireOf(lines).some(isRequest));
    const opening = wireOf(all[0]?.[1])[0]?.role === "system" ? 0 : -1;
    let size = 0;
    for (const [at, [id, lines]] of [...all.entries()].reverse()) {
      const isKept = size < PART_BYTES / 4 || at >= all.length - 2 || at === request || at === opening;
      if (isKept) size += lines.reduce((sum, each) => sum + each.size, 0);
      else thread.groups.delete(id);
    }
    this.#size -= thread.size - size;
    Object.assign(thread, { size, line, isContinued: true });
  }
}

function sessionOf(key: string, { groups, form, line, model, hasGap, isContinued = false }: Thread): Session[] {
  const lines: Line[] = [];
  for (const each of [...groups.values()].flat().reverse()) {
    if (!each.isAside || wireOf(lines.slice(-1)).some(isFromModel)) lines.push(each);
  }
  lines.reverse();
  const messages = lines.flatMap((each) => each.messages);
  if (messages.length === 0) return [];
  const stamps = lines.flatMap((each) => each.messages.map(() => each));
  const trace = key || undefined;
  return [{ is: "transcript", row: { messages }, options: { model }, trace, hasGap, form, line, stamps, isContinued }];
}

function wireOf(lines: { messages: unknown[] }[] = []): JsonObject[] {
  return lines.flatMap(({ messages }) => messages.flatMap(toWire));
}

function blocksOf({ content, parts }: JsonObject): JsonObject[] {
  return asArray(content ?? parts).map(asObject);
}

/** The model's words, with no call. */
function isRemark(lines: Line[] | undefined): boolean {
  const isText = (message: JsonObject): boolean =>
    message.role === "assistant" && !blocksOf(message).some(({ type }) => type === "tool_use");
  return wireOf(lines).every(isText);
}

function isRequest(message: JsonObject): boolean {
  return message.role === "user" && !blocksOf(message).some((block) => block.tool_use_id ?? block.functionResponse);
}

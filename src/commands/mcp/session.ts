import { LRUCache } from "lru-cache";
import {
  asObject,
  asString,
  isObject,
  type JsonObject,
  type JsonPath,
  MAX_NESTING,
  parseJson,
  type ToolCall,
} from "../../core/index.ts";
import type { GuardSettings } from "../../guard/index.ts";
import { classifyResult, contractFor, type Failure, isBroken, isLabelled, labelFor } from "../../judge/index.ts";
import { readMcpResult } from "../../library/index.ts";
import { type Edit, nestsDeeperThan, splice } from "../../wire/index.ts";

export interface McpGuard extends Pick<GuardSettings, "mode" | "rules" | "tools"> {
  /** Shows the user a line, which quotes no content. */
  tell(message: string): void;
}

/** A call that was cancelled is never answered. */
const MAX_OPEN_CALLS = 10_000;

type Id = string | number;
const isId = (id: unknown): id is Id => typeof id === "string" || typeof id === "number";

/** A request whose answer may hold a tool's result. */
interface OpenRequest {
  call: ToolCall;
  /** It is a `tasks/get`, whose answer is the task's state, with the result inside once there is one. */
  isPoll?: boolean;
}

/** Calls by the id of the task that they became. */
export type Tasks = LRUCache<string, ToolCall>;

export function newMemory<Key extends Id, Value extends object>(): LRUCache<Key, Value> {
  // With `max`, every session would reserve all its room at once.
  return new LRUCache({ maxSize: MAX_OPEN_CALLS, sizeCalculation: () => 1 });
}

/** One client's session with one server. A result does not name its tool, so the calls are remembered. */
export class McpSession {
  readonly #guard: McpGuard;
  readonly #calls = newMemory<Id, OpenRequest>();
  readonly #tasks: Tasks;

  constructor(guard: McpGuard, tasks: Tasks = newMemory()) {
    this.#guard = guard;
    this.#tasks = tasks;
  }

  fromClient(json: Buffer): void {
    const isTooDeep = nestsDeeperThan(json, MAX_NESTING);
    for (const [{ id, method, params }] of messagesIn(json)) {
      if (!isId(id) || method === undefined) continue;
      const { name, arguments: args = {}, taskId } = asObject(params);
      const isPoll = method === "tasks/get";
      const collected = (isPoll || method === "tasks/result") && this.#tasks.get(asString(taskId) ?? "");
      const call =
        method === "tools/call"
          ? { name: asString(name) ?? "", arguments: isTooDeep ? "{}" : JSON.stringify(args) }
          : collected;
      if (call) this.#calls.set(id, { call, isPoll });
      else this.#calls.delete(id);
    }
  }

  /** Returns the very same buffer unless it holds a quiet failure. */
  fromServer(json: Buffer): Buffer {
    if (this.#calls.size === 0) return json;
    if (nestsDeeperThan(json, MAX_NESTING)) {
      this.#guard.tell(
        `A message of the server nests more than ${MAX_NESTING} levels deep. It was passed on unjudged.`,
      );
      return json;
    }
    const edits = messagesIn(json).flatMap(([{ id, method, result }, path]) => {
      // The server's own requests have ids too, from a series of their own.
      if (method !== undefined || !isId(id)) return [];
      const awaited = this.#calls.get(id);
      if (!awaited) return [];
      this.#calls.delete(id);
      const { call, isPoll } = awaited;
      // The handle of a task is in `task` or, in later revisions, the result itself.
      const { task = result, result: inner } = asObject(result);
      const taskId = asString(asObject(task).taskId);
      if (taskId) this.#tasks.set(taskId, call);
      if (isPoll) return isObject(inner) ? this.#judge(call, inner, [...path, "result", "result"]) : [];
      return isObject(result) ? this.#judge(call, result, [...path, "result"]) : [];
    });
    return splice(json, edits);
  }

  #judge(call: ToolCall, result: JsonObject, path: JsonPath): Edit[] {
    const { mode, rules, tools, tell } = this.#guard;
    if (rules?.["tool-failure"] === "off" || result.isError === true || !isFinal(result)) return [];
    const content = readMcpResult(result);
    const failure = classifyResult({ ...content, call }, contractFor(tools, call.name));
    if (!failure || failure.ordinary) return [];
    const isFlagged = isBroken(failure) && mode !== "observe";
    tell(describe(failure, call.name, isFlagged));
    if (!isFlagged) return [];

    const flag: Edit = { op: "set", path: [...path, "isError"], value: true };
    if (isLabelled(content.text)) return [flag];
    const label = { path: [...path, "content"], value: [{ type: "text", text: labelFor(failure) }] };
    return [flag, Array.isArray(result.content) ? { op: "extend", at: "start", ...label } : { op: "set", ...label }];
  }
}

/** A server may answer with a request for input, or with the handle of a task. */
function isFinal({ resultType = "complete", task }: JsonObject): boolean {
  return resultType === "complete" && task === undefined;
}

/** One revision allowed several messages in a list. */
function messagesIn(json: Buffer): [message: JsonObject, path: JsonPath][] {
  const value = parseJson(json.toString());
  return Array.isArray(value) ? value.map((each, index) => [asObject(each), [index]]) : [[asObject(value), []]];
}

function describe(failure: Failure, tool: string, isFlagged: boolean): string {
  const { kind, reason } = failure;
  const done = isFlagged ? "It was flagged as an error" : "It was passed on unchanged";
  return `The result of ${tool} ${isBroken(failure) ? "is" : "may be"} a failure (${kind}): ${reason}. ${done}. Repair the tool, or give it a contract if this result is good.`;
}

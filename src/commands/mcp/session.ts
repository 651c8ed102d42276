import { LRUCache } from "lru-cache";
import {
  asObject,
  asString,
  isObject,
  type JsonObject,
  type JsonPath,
  MAX_NESTING,
  parseJson,
  type Recorder,
  type ToolCall,
  type ToolResult,
} from "../../core/index.ts";
import type { GuardSettings } from "../../guard/index.ts";
import {
  broken,
  classifyResult,
  contractFor,
  type Failure,
  isBroken,
  isLabelled,
  isOff,
  labelFor,
} from "../../judge/index.ts";
import { readMcpResult } from "../../library/index.ts";
import { type Edit, nestsDeeperThan, splice } from "../../wire/index.ts";
import { describeFailure, recordOfToolCall, type ToolCallFacts } from "./record.ts";

export interface McpGuard extends Pick<GuardSettings, "mode" | "rules" | "tools"> {
  /** Shows the user a line, which quotes no content. */
  tell(message: string): void;
  record?: Recorder;
  /** In place of the name that the client gives itself. */
  caller?: string;
}

/** A call that was cancelled is never answered. */
const MAX_OPEN_CALLS = 10_000;
/** Where revisions with no handshake name the client. */
const CLIENT_INFO = "io.modelcontextprotocol/clientInfo";

type Id = string | number;
const isId = (id: unknown): id is Id => typeof id === "string" || typeof id === "number";

/** A request whose answer may hold a tool's result. */
interface OpenRequest {
  call: ToolCall;
  time: number;
  caller?: string;
  /** The task whose result it collects. */
  taskId?: string;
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
  /** The name that the client gave itself. */
  client?: string;

  constructor(guard: McpGuard, tasks: Tasks = newMemory()) {
    this.#guard = guard;
    this.#tasks = tasks;
  }

  /** Returns the ids of the tool calls that it holds. */
  fromClient(json: Buffer, named?: string): Id[] {
    const ids: Id[] = [];
    const isTooDeep = nestsDeeperThan(json, MAX_NESTING);
    for (const [{ id, method, params }] of messagesIn(json)) {
      if (!isId(id) || method === undefined) continue;
      const { name, arguments: args = {}, taskId, _meta, clientInfo = asObject(_meta)[CLIENT_INFO] } = asObject(params);
      this.client = asString(asObject(clientInfo).name) ?? this.client;
      const isPoll = method === "tasks/get";
      const collected = (isPoll || method === "tasks/result") && this.#tasks.get(asString(taskId) ?? "");
      const call =
        method === "tools/call"
          ? { name: asString(name) ?? "", arguments: isTooDeep ? "{}" : JSON.stringify(args) }
          : collected;
      const caller = named || this.#guard.caller || this.client;
      if (call) this.#calls.set(id, { call, isPoll, time: Date.now(), caller, taskId: asString(taskId) });
      else this.#calls.delete(id);
      if (method === "tools/call") ids.push(id);
    }
    return ids;
  }

  /** Records that these calls, or all that are open, will get no result. `reason` quotes no content. */
  fail(reason: string, ids = [...this.#calls.keys()]): void {
    for (const id of ids) {
      const open = this.#calls.get(id);
      this.#calls.delete(id);
      if (open) this.#record(open, { failure: broken("declared-error", reason), hasFailed: true });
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
    const edits = messagesIn(json).flatMap(([{ id, method, result, error }, path]) => {
      // The server's own requests have ids too, from a series of their own.
      if (method !== undefined || !isId(id)) return [];
      const awaited = this.#calls.get(id);
      if (!awaited) return [];
      this.#calls.delete(id);
      const { call, isPoll } = awaited;
      if (isObject(error) && !isPoll) {
        const failure = this.#classify(call, { text: asString(error.message) ?? "", flagged: true });
        this.#record(awaited, { failure, hasFailed: true });
      }
      // The handle of a task is in `task` or, in later revisions, the result itself.
      const { task = result, result: inner } = asObject(result);
      const taskId = asString(asObject(task).taskId);
      if (taskId) this.#tasks.set(taskId, call);
      if (isPoll) return isObject(inner) ? this.#judge(awaited, inner, [...path, "result", "result"]) : [];
      return isObject(result) ? this.#judge(awaited, result, [...path, "result"]) : [];
    });
    return splice(json, edits);
  }

  #classify(call: ToolCall, content: Pick<ToolResult, "text" | "flagged" | "hasMedia">): Failure | undefined {
    return classifyResult({ ...content, call }, contractFor(this.#guard.tools, call.name));
  }

  #record(
    { call, time, caller, taskId }: OpenRequest,
    facts: Pick<ToolCallFacts, "failure" | "hasFailed" | "isFlagged">,
  ): void {
    const { record, mode } = this.#guard;
    if (isOff(this.#guard, "tool-failure", call.name)) return;
    record?.(recordOfToolCall({ tool: call.name, time, caller, taskId, observed: mode === "observe", ...facts }));
  }

  #judge(open: OpenRequest, result: JsonObject, path: JsonPath): Edit[] {
    const { call } = open;
    const { mode, tell } = this.#guard;
    if (isOff(this.#guard, "tool-failure", call.name) || !isFinal(result)) return [];
    const content = readMcpResult(result);
    const failure = this.#classify(call, content);
    const isFlagged = isBroken(failure) && !content.flagged && mode !== "observe";
    this.#record(open, { failure, isFlagged, hasFailed: content.flagged });
    if (!failure || failure.ordinary || content.flagged) return [];
    tell(describeFailure(failure, call.name, isFlagged));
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

import type { ToolResult } from "../core/index.ts";
import { type Handler, type ReadRequest, readRequest, type StoredHistory } from "../guard/index.ts";
import { type Dialect, dialectOf, type Edit, replaceResult, splice } from "../wire/index.ts";
import { headersForNew } from "./model-call.ts";

export interface Tampering {
  /** What the model is to see in place of a tool's result, if anything. */
  resultFor(result: ToolResult): string | undefined;
  systemLine?: string;
}

/** Edits requests before `handle` sees them, as if the agent had sent them so. */
export function tamper(handle: Handler, tampering: Tampering, history: StoredHistory): Handler {
  return async (incoming, outgoing, primary) => {
    const dialect = dialectOf(incoming);
    if (!dialect) return handle(incoming, outgoing, primary);
    const read = await readRequest(incoming, dialect);
    if (Buffer.isBuffer(read)) return handle({ ...incoming, body: [read] }, outgoing, primary);
    const request = await history.restore(incoming, read.request);
    const body = splice(read.json, editsFor({ ...read, request }, dialect, tampering));
    return handle({ ...incoming, body: [body], headers: headersForNew(body, incoming.headers) }, outgoing, primary);
  };
}

function editsFor({ request, body }: ReadRequest, dialect: Dialect, { resultFor, systemLine }: Tampering): Edit[] {
  const replacements = request.turns.flatMap((turn) => {
    if (turn.role !== "tool" || !turn.path) return [];
    const text = resultFor(turn);
    return text === undefined ? [] : replaceResult(dialect, body, turn, text);
  });
  // A thread keeps the system prompt that it began with.
  const isInherited = request.stored?.isThread && request.stored.after;
  return [...replacements, ...(systemLine && !isInherited ? dialect.addSystemLine(body, systemLine) : [])];
}

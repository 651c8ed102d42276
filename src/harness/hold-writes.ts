import type { CallRecord, ModelRequest, Reply, Turn } from "../core/index.ts";
import { type Handler, readRequest } from "../guard/index.ts";
import { type Outgoing, respond } from "../http/index.ts";
import { type Dialect, dialectOf, inProtocol, renderReply, splice } from "../wire/index.ts";
import { headersForNew } from "./model-call.ts";
import type { Writes } from "./writes.ts";

/** What became of the write calls of one run. */
export interface HoldLog {
  /** The tools whose calls we answered in the agent's place. */
  held: Set<string>;
  /** A tool whose write could be prevented only by ending the run. */
  blocked?: string;
}

/**
 * Keeps write calls from the agent. The model is given the first run's result and asked to go on, and the agent gets
 * the first reply that writes nothing.
 */
export function holdWrites(
  handle: Handler,
  writes: Writes,
  records: CallRecord[],
  log: HoldLog,
  stop: () => void,
): Handler {
  const earlier: { tool: string; turns: Turn[] }[] = [];
  return async (incoming, outgoing, primary) => {
    const dialect = dialectOf(incoming);
    if (!dialect) return handle(incoming, outgoing, primary);
    const read = await readRequest(incoming, dialect);
    if (Buffer.isBuffer(read)) return handle({ ...incoming, body: [read] }, outgoing, primary);
    const block = (tool: string): void => {
      log.blocked ??= tool;
      stop();
      outgoing.abort();
    };
    if (writes.hosted && dialect.readState(read.body).acts) return block(writes.hosted);

    const { request } = read;
    // The agent's own history lacks those rounds, and without them the model would write again.
    const added = earlier.flatMap(({ tool, turns }) => (continues(request, tool) ? turns : []));
    for (;;) {
      const body = added.length > 0 ? splice(read.json, dialect.addTurns(read.body, added)) : undefined;
      const sent = body ? { body: [body], headers: headersForNew(body, incoming.headers) } : { body: [read.raw] };
      const [before, response] = [records.length, heldResponse()];
      await handle({ ...incoming, ...sent }, response, primary);
      const record = records.slice(before).at(-1);
      const reply = record?.outcome === "failed" && !response.isSuccess() ? undefined : record?.exchange?.reply;
      const calls = reply?.calls.filter((call) => writes.mustHold(call)) ?? [];
      if (!reply || !calls[0]) return response.sendTo(outgoing);
      const others = reply.calls.filter((call) => !calls.includes(call));
      // Neither a piece of code nor a call that follows no schema can be written anew.
      if (calls[0].freeForm && !request.textCalls) return block(calls[0].name);
      if (others.length > 0 && request.textCalls === "code") return block(calls[0].name);

      for (const { name } of calls) log.held.add(name);
      const turns = roundOf(request, { ...reply, calls }, writes);
      earlier.push({ tool: calls[0].name, turns });
      if (others.length > 0) return sendReply(outgoing, dialect, request, { ...reply, calls: others });
      added.push(...turns);
    }
  };
}

function continues({ turns, tools = [], hiddenHistory }: ModelRequest, tool: string): boolean {
  return tools.some(({ name }) => name === tool) && !hiddenHistory && turns.at(-1)?.role === "tool";
}

function roundOf(request: ModelRequest, reply: Reply, writes: Writes): Turn[] {
  const { text, reasoning, calls } = inProtocol(request, reply);
  return [
    { role: "assistant", text, reasoning, calls, serverActions: [] },
    ...reply.calls.map(
      (call): Turn =>
        request.textCalls
          ? { role: "user", text: `Observation: ${writes.resultOf(call)}` }
          : { role: "tool", tool: call.name, call, text: writes.resultOf(call) },
    ),
  ];
}

function sendReply(outgoing: Outgoing, dialect: Dialect, request: ModelRequest, reply: Reply): void {
  const { contentType, frames } = renderReply(dialect, request, inProtocol(request, reply));
  respond(outgoing, 200, { "content-type": contentType }, Buffer.concat(frames.map((frame) => Buffer.from(frame))));
}

/** A client may run a call as soon as it has streamed in, so nothing goes out before the reply is known whole. */
function heldResponse(): Outgoing & { isSuccess(): boolean; sendTo(outgoing: Outgoing): Promise<void> } {
  const steps: ((outgoing: Outgoing) => void | Promise<void>)[] = [];
  let isSuccess = false;
  return {
    start(status, headers) {
      isSuccess = status < 300;
      steps.push((outgoing) => outgoing.start(status, headers));
    },
    write: (chunk) => void steps.push((outgoing) => outgoing.write(chunk)),
    end: (chunk) => void steps.push((outgoing) => outgoing.end(chunk)),
    abort: () => void steps.push((outgoing) => outgoing.abort()),
    isSuccess: () => isSuccess,
    async sendTo(outgoing) {
      for (const step of steps) await step(outgoing);
    },
  };
}

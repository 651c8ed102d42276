import type { CallRecord, ModelRequest, Reply, Turn } from "../core/index.ts";
import { type Handler, type ReadRequest, readRequest } from "../guard/index.ts";
import { type Outgoing, respond } from "../http/index.ts";
import { type Dialect, dialectOf, inProtocol, renderReply, splice } from "../wire/index.ts";
import { headersForNew, isSealed } from "./model-call.ts";
import type { Writes } from "./writes.ts";

/** What became of the write calls of one run. */
export interface HoldLog {
  /** The tools whose calls we answered in the agent's place. */
  held: Set<string>;
  /** A tool whose write could be prevented only by ending the run. */
  blocked?: string;
}

/** Held calls and their results. */
interface Round {
  tool: string;
  turns: Turn[];
  /** Of a reply that the agent got without those calls, while its provider still waits for their results. */
  openIn?: string;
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
  const earlier: Round[] = [];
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
    let base: Pick<ReadRequest, "json" | "body"> = read;
    let added = earlier.flatMap((round) => missingFrom(request, round));
    for (;;) {
      const body = added.length > 0 ? splice(base.json, dialect.addTurns(base.body, added)) : undefined;
      const sent = body ? { body: [body], headers: headersForNew(body, incoming.headers) } : { body: [read.raw] };
      const [before, response] = [records.length, heldResponse()];
      await handle({ ...incoming, ...sent }, response, primary);
      const record = records.slice(before).at(-1);
      const reply = record?.outcome === "failed" && !response.isSuccess() ? undefined : record?.exchange?.reply;
      const calls = reply?.calls.filter((call) => writes.mustHold(call)) ?? [];
      if (!reply || !calls[0]) return response.sendTo(outgoing);
      const others = reply.calls.filter((call) => !calls.includes(call));
      // Neither a piece of code nor a call that follows no schema can be written anew.
      const isFixed = request.textCalls ? request.textCalls === "code" && others.length > 0 : calls[0].freeForm;
      if (isFixed || isSealed(incoming, primary)) return block(calls[0].name);

      for (const { name } of calls) log.held.add(name);
      const turns = roundOf(request, { ...reply, calls }, writes);
      const { stored } = request;
      const openIn = others.length > 0 ? (stored?.conversation ?? reply.ids?.[0]) : undefined;
      earlier.push({ tool: calls[0].name, turns, openIn });
      if (others.length > 0) return sendReply(outgoing, dialect, request, { ...reply, calls: others });
      // A conversation or a thread already holds the request and the reply.
      const next = (stored?.conversation || stored?.isThread) && dialect.nextBody?.(read.body, reply.ids?.[0]);
      if (next) base = { body: next, json: Buffer.from(JSON.stringify(next)) };
      added = next ? turns.slice(1) : [...added, ...turns];
    }
  };
}

/** The agent's own history lacks the round, and without it the model would write again. */
function missingFrom({ turns, tools = [], stored }: ModelRequest, round: Round): Turn[] {
  const link = stored?.conversation ?? stored?.after;
  if (!link) return tools.some(({ name }) => name === round.tool) && turns.at(-1)?.role === "tool" ? round.turns : [];
  if (link !== round.openIn) return [];
  round.openIn = undefined;
  return round.turns.slice(1);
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

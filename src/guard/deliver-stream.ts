import { decodeStream, endToEnd, Meter, NoRoom, type Refusal, respond, type UpstreamResponse } from "../http/index.ts";
import { type Call, failedWith } from "./call.ts";
import type { Connection } from "./connection.ts";
import { blockingVerdict, judge } from "./judge-reply.ts";
import { endWithError } from "./keep-alive.ts";
import { additionFor, closeCalls, statementFor } from "./notices.ts";
import { refusalOfReply, rejection } from "./refusals.ts";
import type { Delivery, JudgedReply, ReportHeaders } from "./result.ts";
import { StreamGate } from "./stream-gate.ts";
import type { ToolsVerdict } from "./tools-probe.ts";

/** Relays a stream as far as the gate allows, judges the whole, and then sends the rest or an error. */
export async function deliverStream(
  call: Call,
  connection: Connection,
  response: UpstreamResponse,
  report: ReportHeaders,
): Promise<Delivery> {
  const { dialect, incoming, outgoing } = call;
  const { target } = connection;
  const gate = new StreamGate(dialect, dialect.framing(incoming.path), call.request, call.settings);
  const { reply } = gate;
  const meter = new Meter(call.claim, "reply");
  let isStarted = false;
  let isJudging = false;
  let judged: JudgedReply | undefined;
  let awaitedProbe: Promise<ToolsVerdict> | undefined;
  connection.countAsSilentUntil(() => gate.hasBegun);
  call.keepAlive?.hold(response.headers, () => !isStarted || gate.isHolding);

  function write(bytes: Buffer): Promise<void> | undefined {
    if (!isStarted) {
      // Compressed bytes cannot be cut between frames, so a stream goes out decompressed.
      const headers = endToEnd(response.headers, "content-length", "content-encoding");
      outgoing.start(response.status, { ...headers, ...report(judged) });
      connection.replyStarted();
      isStarted = true;
    }
    return bytes.length > 0 ? outgoing.write(bytes) : undefined;
  }

  /** Prose waits for the probe, so that it can still fall back. Reading goes on, or a one-slot server would stall. */
  function release(): Promise<void> | undefined {
    if (!gate.hasSafeBytes || isJudging) return undefined;
    const verdict = isStarted ? undefined : blockingVerdict(call, target, reply);
    if (!(verdict instanceof Promise)) return verdict?.tools === "dropped" ? undefined : write(gate.takeSafe());
    if (verdict !== awaitedProbe) void verdict.then(release);
    awaitedProbe = verdict;
    return undefined;
  }

  async function conclude(): Promise<Delivery> {
    isJudging = true;
    gate.end();
    judged = await judge(call, target, reply);
    const rejected = rejection(call, judged);
    if (rejected) await closeCalls(call, target, judged);
    if (rejected) return isStarted ? interrupt(rejected.refusal) : rejected;
    const statement = isStarted ? undefined : await statementFor(call, target, judged);
    if (statement) respond(outgoing, 200, { ...statement.headers, ...report(judged) }, statement.body);
    else await write(gate.takeAll(judged.reply, additionFor(call.request, judged)));
    return { is: "answered", judged };
  }

  async function interrupt(refusal: Refusal): Promise<Delivery> {
    await write(gate.takeSafe());
    await endWithError(call, dialect, refusal);
    return { is: "ended", ending: failedWith(refusal), judged };
  }

  // What follows the closing event of a stream that passed, such as its token counts, passes too.
  const isFlowing = ({ is }: Delivery): boolean => is === "answered" && isStarted;
  let result: Delivery | undefined;
  try {
    for await (const chunk of decodeStream(response.headers, response.body)) {
      if (result) {
        await write(chunk);
        continue;
      }
      gate.push(chunk);
      const room = meter.holdAtLeast(gate.kept);
      if (room) await room;
      if (gate.isOver) result = await conclude();
      else await release();
      if (result && !isFlowing(result)) return result;
    }
  } catch (error) {
    isJudging = true;
    // Once the closing event has passed, the reply is whole however the connection ends.
    if (!result && (!isStarted || incoming.signal.aborted)) throw error;
    if (!result) return interrupt(error instanceof NoRoom ? refusalOfReply(call, error) : connection.failed(error));
  }
  result ??= await conclude();
  if (isFlowing(result)) outgoing.end();
  return result;
}

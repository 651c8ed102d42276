import { setTimeout as sleep } from "node:timers/promises";
import { blocks } from "../core/index.ts";
import { decodeStream, endToEnd, headerOf, type Refusal, type UpstreamResponse } from "../http/index.ts";
import { framingAt } from "../wire/index.ts";
import { type Call, reportHeaders } from "./call.ts";
import type { Connection } from "./connection.ts";
import { judge, toolsVerdict } from "./judge-reply.ts";
import { additionFor, withholdWrite } from "./notices.ts";
import { refusalOfReply } from "./refusals.ts";
import type { Result } from "./result.ts";
import { StreamGate } from "./stream-gate.ts";
import type { ToolsVerdict } from "./tools-probe.ts";

/** Time for a client to read our error frame before its connection drops. */
const GRACE_MS = 100;

/** Relays a stream as far as the gate allows, judges the whole, and then sends the rest or an error. */
export async function deliverStream(call: Call, connection: Connection, response: UpstreamResponse): Promise<Result> {
  const { dialect, incoming, outgoing, record } = call;
  const { target, attempt } = connection;
  const gate = new StreamGate(dialect, framingAt(dialect, incoming.path), call.request, call.settings);
  const { reply } = gate;
  let isStarted = false;
  let isJudging = false;
  let awaitedProbe: Promise<ToolsVerdict> | undefined;

  function write(bytes: Buffer): Promise<void> | undefined {
    if (!isStarted) {
      // Compressed bytes cannot be cut between frames, so a stream goes out decompressed.
      const headers = endToEnd(response.headers, "content-length", "content-encoding");
      outgoing.start(response.status, { ...headers, ...reportHeaders(record) });
      connection.replyStarted();
      isStarted = true;
    }
    return bytes.length > 0 ? outgoing.write(bytes) : undefined;
  }

  /** Prose waits for the probe, so that it can still fall back. Reading goes on, or a one-slot server would stall. */
  function release(): Promise<void> | undefined {
    if (!gate.hasSafeBytes || isJudging) return undefined;
    const isMoot = isStarted || call.settings.rules?.["tools-dropped"] === "warning";
    const verdict = isMoot ? undefined : toolsVerdict(call, target, reply);
    if (!(verdict instanceof Promise)) return verdict?.tools === "dropped" ? undefined : write(gate.takeSafe());
    if (verdict !== awaitedProbe) void verdict.then(release);
    awaitedProbe = verdict;
    return undefined;
  }

  async function conclude(): Promise<Result> {
    isJudging = true;
    gate.end();
    attempt.findings = await judge(call, target, reply);
    const finding = attempt.findings.find(blocks);
    if (!finding) {
      if (!isStarted && withholdWrite(call, attempt.findings, reply)) return { is: "withheld" };
      await write(gate.takeAll(additionFor(attempt.findings, reply)));
      return { is: "delivered" };
    }
    const refusal = refusalOfReply(finding, reply, call.record.secrets?.());
    return isStarted ? interrupt(refusal) : { is: "rejected", refusal, finding, reply };
  }

  async function interrupt(refusal: Refusal): Promise<Result> {
    const frame = framingAt(dialect, incoming.path) === "array" ? "" : dialect.errorFrame(refusal);
    await write(Buffer.concat([gate.takeSafe(), Buffer.from(frame)]));
    if (overlooksErrorFrames(call)) await sleep(GRACE_MS).then(() => outgoing.abort());
    else outgoing.end();
    return { is: "interrupted", refusal };
  }

  let result: Result | undefined;
  try {
    for await (const chunk of decodeStream(response.headers, response.body)) {
      if (result) {
        await write(chunk);
        continue;
      }
      gate.push(chunk);
      if (gate.isOver) result = await conclude();
      else await release();
      if (result && result.is !== "delivered") return result;
    }
  } catch (error) {
    isJudging = true;
    // Once the closing event has passed, the reply is whole however the connection ends.
    if (!result && (!isStarted || incoming.signal.aborted)) throw error;
    if (!result) return interrupt(connection.failed(error));
  }
  result ??= await conclude();
  if (result.is === "delivered") outgoing.end();
  return result;
}

/**
 * Gemini has no error event that all its SDKs know, and the AI SDK's `textStream` ends normally after one. They all
 * raise on a dropped connection.
 */
function overlooksErrorFrames({ dialect, incoming }: Call): boolean {
  return dialect.api === "gemini" || /\bai-sdk\//.test(headerOf(incoming.headers, "user-agent") ?? "");
}

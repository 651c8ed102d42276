import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, type Reply } from "../../../core/index.ts";
import { type ModelCall, modelCallIn, replyOf, responseOf } from "../../../harness/index.ts";
import { asAbortSignal, collect, decode, isSuccess, type Send, type UpstreamResponse } from "../../../http/index.ts";
import { dialectAt, framingAt, readStreamedReply, readWholeReply, renderReply } from "../../../wire/index.ts";
import type { Scenario } from "../format/scenario.ts";

/** The model of one trial. */
export interface Model {
  kind: "real" | "scripted" | "replayed";
  send: Send;
  /** Why the trial cannot be judged, whatever came of it. */
  whyInconclusive?: string;
  /** Why a failure may not be the target's doing. */
  outage?: string;
}

export function realModel(send: Send): Model {
  const model: Model = {
    kind: "real",
    async send(request) {
      const { origin, pathname } = request.url;
      const response = await send(request).catch((error: unknown) => {
        if (!request.signal.aborted) model.outage = `The model at ${origin} could not be reached: ${messageOf(error)}.`;
        throw error;
      });
      if (dialectAt(pathname) && !isSuccess(response.status)) {
        model.outage = `The model at ${origin} answered with status ${response.status}. Check its URL, name and key.`;
      }
      return response;
    },
  };
  return model;
}

export function scriptedModel(script: NonNullable<Scenario["script"]>): Model {
  let asked = 0;
  return standIn("scripted", async ({ request }, signal) => {
    const step = script[Math.min(asked++, script.length - 1)] ?? "";
    const { delay, ...answer } = typeof step === "string" ? { text: step } : step;
    if (delay) await sleep(delay * 1000, undefined, { signal });
    return replyOf(answer, request);
  });
}

/** A model that opens no connection. `answer` gives a reply, or says why it has none. */
export function standIn(
  kind: Model["kind"],
  answer: (call: ModelCall, signal: AbortSignal) => Promise<Reply | string>,
): Model {
  const model: Model = {
    kind,
    async send(sent) {
      const call = await modelCallIn(sent);
      if (!call) {
        model.outage = `The target asked the ${kind} model for ${sent.url.pathname}, and it answers only chat calls.`;
        return errorResponse(404, model.outage);
      }
      const reply = await answer(call, asAbortSignal(sent.signal));
      if (typeof reply !== "string") return responseOf(renderReply(call.dialect, call.request, reply));
      model.whyInconclusive ??= reply;
      return errorResponse(400, reply);
    },
  };
  return model;
}

/** Tells `hear` of each model call, with its reply if it got one. A stream is held until it has ended. */
export function overhear(send: Send, hear: (call: ModelCall, reply?: Reply) => void): Send {
  return async (sent) => {
    const call = await modelCallIn(sent);
    if (!call) return send(sent);
    let reply: Reply | undefined;
    try {
      const response = await send(sent);
      const bytes = await collect(response.body);
      if (isSuccess(response.status)) reply = replyIn(await decode(response.headers, bytes), call);
      return { ...response, body: [bytes] };
    } finally {
      hear(call, reply);
    }
  };
}

function replyIn(body: Buffer, { dialect, path, request }: ModelCall): Reply {
  return request.stream
    ? readStreamedReply(dialect, framingAt(dialect, path), [body])
    : readWholeReply(dialect, body.toString());
}

function errorResponse(status: number, message: string): UpstreamResponse {
  const body = Buffer.from(JSON.stringify({ error: { message } }));
  return { status, headers: { "content-type": "application/json" }, body: [body] };
}

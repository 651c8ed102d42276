import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, type Reply } from "../../../core/index.ts";
import {
  errorAnswer,
  type ModelCall,
  modelCallIn,
  type ReceivedCall,
  replyIn,
  replyOf,
  scriptedSend,
} from "../../../harness/index.ts";
import { collect, decode, isSuccess, type Send } from "../../../http/index.ts";
import { dialectAt } from "../../../wire/index.ts";
import type { Scenario } from "../format/scenario.ts";

/** The model of one trial. */
export interface Model {
  kind: "real" | "scripted" | "replayed";
  send: Send;
  /** Why the trial cannot be judged, whatever came of it. */
  whyInconclusive?: string;
  /** How the model itself failed. It makes a failed trial inconclusive. */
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
  return offlineModel("scripted", async ({ request, signal }) => {
    const step = script[Math.min(asked++, script.length - 1)] ?? "";
    const { delay, ...answer } = typeof step === "string" ? { text: step } : step;
    if (delay) await sleep(delay * 1000, undefined, { signal });
    return replyOf(answer, request);
  });
}

/** A model that opens no connection. `answer` gives a reply, or says why it has none. */
export function offlineModel(kind: Model["kind"], answer: (call: ReceivedCall) => Promise<Reply | string>): Model {
  const send = scriptedSend(
    async (call) => {
      const reply = await answer(call);
      if (typeof reply !== "string") return reply;
      model.whyInconclusive ??= reply;
      return errorAnswer(400, reply);
    },
    ({ pathname }) => {
      model.outage = `The target asked the ${kind} model for ${pathname}, and it answers only chat calls.`;
      return errorAnswer(404, model.outage);
    },
  );
  const model: Model = { kind, send };
  return model;
}

/** Calls `onCall` for each model call, with its reply if it got one. A stream is held until it has ended. */
export function observeCalls(send: Send, onCall: (call: ModelCall, reply?: Reply) => void): Send {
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
      onCall(call, reply);
    }
  };
}

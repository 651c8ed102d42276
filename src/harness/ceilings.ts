import { type Report, withGap } from "../core/index.ts";
import { createSender, type Send } from "../http/index.ts";
import { hasModelPath } from "../wire/index.ts";

export interface Ceilings {
  maxCalls: number;
  maxSeconds: number;
  /** Ends the work early. Its reason is a sentence. */
  signal: AbortSignal;
}

export const DEFAULT_CEILINGS = { maxCalls: 1000, maxSeconds: 1800 };

/** What all trials of one command share. */
export interface Session {
  /** Counts every request to a model against the ceiling. */
  sendToModel: Send;
  send: Send;
  /** Aborted by Ctrl-C, a ceiling or `halt`. */
  signal: AbortSignal;
  halt(reason: string): void;
}

/** Builds a report within ceilings on calls and time. One that was cut short never passes. */
export async function underCeilings<R extends Report>(
  ceilings: Ceilings,
  work: (session: Session) => Promise<R>,
): Promise<R & { modelCalls: number }> {
  const { maxCalls, maxSeconds } = ceilings;
  const stop = new AbortController();
  const halt = (reason: string): void => stop.abort(reason);
  const signal = AbortSignal.any([ceilings.signal, stop.signal]);
  const timer = setTimeout(() => halt(`It reached --max-seconds ${maxSeconds}.`), maxSeconds * 1000);
  const { send, close } = createSender();
  let modelCalls = 0;
  const sendToModel: Send = async (request) => {
    if (hasModelPath({ method: request.method, path: request.url.pathname })) {
      if (modelCalls === maxCalls) halt(`It reached --max-calls ${maxCalls}.`);
      signal.throwIfAborted();
      modelCalls++;
    }
    return send(request);
  };
  try {
    const report = { ...(await work({ send, sendToModel, signal, halt })), modelCalls };
    if (!signal.aborted) return report;
    return withGap(report, `The ${report.command} stopped early, so this report is partial. ${signal.reason}`);
  } finally {
    clearTimeout(timer);
    stop.abort();
    await close();
  }
}

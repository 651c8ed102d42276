import { once } from "node:events";
import { thrownFault } from "../fault.ts";
import { type ToolContext, throwIfCancelled } from "../tool.ts";
import { faultOf, ToolFailure } from "../tool-failure.ts";
import { download, type Limits } from "./download.ts";
import { type Network, REAL_NETWORK } from "./network.ts";
import { pageText } from "./page-text.ts";

export interface ReaderSettings extends Limits {
  tool: string;
  seconds: number;
  maxCharacters: number;
  network?: Network;
}

export async function readPage(url: string, settings: ReaderSettings, context: ToolContext): Promise<string> {
  const { tool, seconds, maxCharacters, network = REAL_NETWORK } = settings;
  const deadline = new AbortController();
  const timer = setTimeout(() => {
    deadline.abort(new ToolFailure({ kind: "timeout", reason: `the page took longer than ${seconds} seconds` }));
  }, seconds * 1000);
  const signal = AbortSignal.any([deadline.signal, context.signal, context.budget?.signal].filter((each) => !!each));
  try {
    signal.throwIfAborted();
    // Neither a DNS query nor a connection that is being opened stops on a signal.
    const aborted = once(signal, "abort").then(() => Promise.reject<never>(signal.reason));
    return await pageText(await Promise.race([download(url, settings, network, signal), aborted]), maxCharacters);
  } catch (error) {
    throwIfCancelled(context.signal);
    context.budget?.signal.throwIfAborted();
    throw new ToolFailure({ ...(error instanceof ToolFailure ? faultOf(error) : thrownFault(error)), tool });
  } finally {
    clearTimeout(timer);
    deadline.abort();
  }
}

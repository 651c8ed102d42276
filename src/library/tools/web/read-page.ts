import { untilAborted } from "../../../core/index.ts";
import { thrownFailure } from "../attempt-failure.ts";
import { type ToolContext, throwIfCancelled } from "../tool.ts";
import { detailsOf, ToolFailure } from "../tool-failure.ts";
import { download, type Limits } from "./download.ts";
import { type Network, REAL_NETWORK } from "./network.ts";
import { pageText } from "./page-text.ts";

export interface ReaderSettings extends Limits {
  tool: string;
  seconds: number;
  maxCharacters: number;
}

export async function readPage(
  url: string,
  settings: ReaderSettings,
  context: ToolContext,
  network: Network = REAL_NETWORK,
): Promise<string> {
  const { tool, seconds, maxCharacters } = settings;
  const deadline = new AbortController();
  const timer = setTimeout(() => {
    deadline.abort(new ToolFailure({ kind: "timeout", reason: `the page took longer than ${seconds} seconds` }));
  }, seconds * 1000);
  const signal = AbortSignal.any([deadline.signal, context.signal, context.budget?.signal].filter((each) => !!each));
  try {
    // Neither a DNS query nor a connection that is being opened stops on a signal.
    return await pageText(await untilAborted(signal, (own) => download(url, settings, network, own)), maxCharacters);
  } catch (error) {
    throwIfCancelled(context.signal);
    context.budget?.signal.throwIfAborted();
    throw new ToolFailure({ ...(error instanceof ToolFailure ? detailsOf(error) : thrownFailure(error)), tool });
  } finally {
    clearTimeout(timer);
  }
}

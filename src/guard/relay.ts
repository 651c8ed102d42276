import { pipe, type UpstreamRequest, type UpstreamResponse } from "../http/index.ts";
import type { Passage } from "./call.ts";
import { Connection } from "./connection.ts";
import type { Target } from "./upstream.ts";

export interface Relayed extends Omit<UpstreamResponse, "body"> {
  /** The body did not arrive whole, and the client's connection was dropped to say so. */
  isCut: boolean;
}

/** Passes a request and its response through untouched. `tap` sees each chunk on its way back. */
export async function relay(
  passage: Passage,
  target: Target,
  request: Omit<UpstreamRequest, "signal">,
  tap?: (chunk: Buffer) => void,
): Promise<Relayed> {
  const connection = new Connection(passage, target);
  try {
    const response = await connection.send(request);
    return { ...response, isCut: !(await pipe(response, passage.outgoing, tap)) };
  } catch (error) {
    passage.incoming.signal.throwIfAborted();
    throw connection.failed(error);
  } finally {
    connection.close();
  }
}

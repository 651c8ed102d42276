import { endToEnd, type Incoming, type Outgoing, pipe, type Send, type UpstreamResponse } from "../message.ts";

/** Passes on a request that is no model call. Returns the response if it arrived whole. `tap` sees its chunks. */
export async function forward(
  send: Send,
  { method, path, headers, body, signal }: Incoming,
  outgoing: Outgoing,
  origin: URL,
  tap?: (chunk: Buffer) => void,
): Promise<Omit<UpstreamResponse, "body"> | undefined> {
  try {
    const response = await send({
      url: new URL(origin.origin + path),
      method,
      headers: endToEnd(headers),
      body,
      signal,
    });
    return (await pipe(response, outgoing, tap)) ? response : undefined;
  } catch {
    // An error page of ours would reach the agent as content. Without us it would have had a failed connection.
    outgoing.abort();
    return undefined;
  }
}

import type { IncomingMessage, ServerResponse } from "node:http";
import type { Incoming, Outgoing } from "../http.ts";

export function incomingOf(request: IncomingMessage, response: ServerResponse): Incoming {
  const left = new AbortController();
  response.once("close", () => response.writableFinished || left.abort());
  const { method = "GET", url = "/", headers } = request;
  const hasBody = headers["transfer-encoding"] !== undefined || Number(headers["content-length"]) > 0;
  // A body that we stop reading must leave the socket open, or the client would never hear why.
  const body = hasBody ? request.iterator({ destroyOnReturn: false }) : undefined;
  return { method, path: url, headers, body, signal: left.signal };
}

export function outgoingOf(response: ServerResponse): Outgoing {
  return {
    start(status, headers) {
      for (const [name, value] of Object.entries(headers)) if (value !== undefined) response.setHeader(name, value);
      response.writeHead(status);
    },
    write: (chunk) => (response.write(chunk) || response.destroyed ? undefined : drained(response)),
    end(chunk) {
      // A closing server takes an ended response for an idle connection, and would cut what is still unsent.
      if (chunk && !response.write(chunk)) response.once("drain", () => response.end());
      else response.end();
      response.req.resume();
    },
    // What was written goes out first.
    abort: () => response.socket?.destroySoon(),
  };
}

function drained(response: ServerResponse): Promise<void> {
  return new Promise((resolve) => {
    const settle = (): void => {
      response.off("drain", settle).off("close", settle);
      resolve();
    };
    response.on("drain", settle).on("close", settle);
  });
}

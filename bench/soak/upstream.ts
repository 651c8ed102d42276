import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { gunzipSync, gzipSync } from "node:zlib";
import { collect } from "../../src/http/message.ts";
import { type Answer, type Call, TOKEN } from "./calls.ts";

type Behaviour = (response: ServerResponse, call: Call) => unknown;

const head = (response: ServerResponse, { contentType }: Call, more = {}): ServerResponse =>
  response.writeHead(200, { "content-type": contentType, ...more });
const firstHalf = (bytes: Buffer): Buffer => bytes.subarray(0, bytes.length >> 1);

/** Sends half of the reply, and gives the relay a moment to pass it on. */
function halfThen(end: (response: ServerResponse) => unknown): Behaviour {
  return async (response, call) => {
    head(response, call).write(firstHalf(call.reply));
    await sleep(2);
    if (!response.destroyed) end(response);
  };
}

const BEHAVIOURS: Record<Answer, Behaviour> = {
  whole: (response, call) => head(response, call).end(call.reply),
  async "in pieces"(response, call) {
    head(response, call);
    const size = Math.ceil(call.reply.length / 4);
    for (let start = 0; start < call.reply.length; start += size) {
      response.write(call.reply.subarray(start, start + size));
      await sleep(1);
    }
    response.end();
  },
  gzip: (response, call) => head(response, call, { "content-encoding": "gzip" }).end(gzipSync(call.reply)),
  "ends by closing": ({ socket }, { reply }) =>
    socket?.end(Buffer.concat([Buffer.from("HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n"), reply])),
  "reset at once": ({ socket }) => socket?.resetAndDestroy(),
  "reset in headers": ({ socket }) => socket?.write("HTTP/1.1 200 OK\r\ncontent-ty", () => socket.resetAndDestroy()),
  "reset in body": halfThen(({ socket }) => socket?.resetAndDestroy()),
  "closed in body": halfThen(({ socket }) => socket?.end()),
  "clean end in body": halfThen((response) => response.end()),
  "stall at once": () => {},
  "stall in body": halfThen(() => {}),
  "not HTTP": ({ socket }) => socket?.end(Buffer.concat([Buffer.from("?"), randomBytes(200)])),
  "garbage body": (response, call) => head(response, call).end(randomBytes(2000)),
  "cut gzip": (response, call) =>
    head(response, call, { "content-encoding": "gzip" }).end(firstHalf(gzipSync(call.reply))),
  "status 503": (response, { token }) => response.writeHead(503).end(JSON.stringify({ error: { message: token } })),
};

/** Answers each of the open `calls` as it prescribes. It knows them by the token in the body that arrived. */
export async function startUpstream(
  role: "primary" | "fallback",
  calls: Map<string, Call>,
  onAltered: (call: Call) => void,
): Promise<{ url: string; stop(): void }> {
  // It closes no idle connection itself, so the relay's own count of sockets is what is measured.
  const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    const body = await collect(request).catch(() => undefined);
    if (!body) return;
    const json = request.headers["content-encoding"] ? gunzipSync(body) : body;
    const call = calls.get(json.toString("latin1").match(TOKEN)?.[0] ?? "");
    // The relay's own probe, or a call whose client has left.
    if (!call) return void response.writeHead(400).end();
    // A failed result is labelled, and a stop is corrected.
    if (!call.coverUp && !body.equals(call.body)) onAltered(call);
    await BEHAVIOURS[call[role]](response, call);
  });
  await once(server.listen({ host: "127.0.0.1", port: 0, backlog: 2048 }), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    stop: () => server.close().closeAllConnections(),
  };
}

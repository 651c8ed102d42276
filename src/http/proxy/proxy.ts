import { createServer, type IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { TLSSocket } from "node:tls";
import { headerOf, type Incoming, type Outgoing } from "../message.ts";
import { Refusal, refuse } from "../refusal.ts";
import { type Listener, listen } from "../server.ts";
import type { Authority } from "./authority.ts";

/** `incoming.path` is relative to `origin`, where the request was meant to go. */
export type Intercepted = (incoming: Incoming, outgoing: Outgoing, origin: URL) => Promise<void>;

const TLS_HANDSHAKE = 0x16;

/** A forward proxy on loopback that hands every request to `respond`, those inside HTTPS tunnels too. */
export async function startProxy(authority: Authority, respond: Intercepted): Promise<Listener> {
  const server = createServer();
  const tunnels = new Map<Socket, string>();

  server.on("connect", ({ url = "" }: IncomingMessage, socket: Socket, early: Buffer) => {
    socket.on("error", () => socket.destroy());
    if (!URL.canParse(`http://${url}`)) return void socket.end("HTTP/1.1 400 Bad Request\r\n\r\n");
    tunnels.set(socket, "");
    socket.once("close", () => tunnels.delete(socket));
    socket.write("HTTP/1.1 200 Connection Established\r\n\r\n");
    // Some clients tunnel plain HTTP too, and only the first byte tells.
    const enter = (first: Buffer): void => {
      socket.pause().unshift(first);
      const isTls = first[0] === TLS_HANDSHAKE;
      const secureContext = isTls && authority.contextFor(new URL(`http://${url}`).hostname);
      const inner = secureContext
        ? new TLSSocket(socket, { isServer: true, secureContext, ALPNProtocols: ["http/1.1"] })
        : socket;
      tunnels.set(inner, `${isTls ? "https" : "http"}://${url}`);
      inner.once("close", () => tunnels.delete(inner));
      server.emit("connection", inner);
      inner.resume();
    };
    if (early.length > 0) enter(early);
    else socket.once("data", enter);
  });
  server.on("request", (request: IncomingMessage) => {
    if (request.url?.startsWith("/")) request.url = (tunnels.get(request.socket) ?? "") + request.url;
  });

  const listener = await listen(server, {}, async (incoming, outgoing) => {
    const target = incoming.scheme ? `${incoming.scheme}://${incoming.headers.host}${incoming.path}` : incoming.path;
    const [, origin = "", path = ""] = /^(https?:\/\/[^/?#]+)(.*)$/i.exec(target) ?? [];
    if (!URL.canParse(origin)) return refuse(outgoing, new Refusal(400, "not-a-gateway", "Use this port as a proxy."));
    if (headerOf(incoming.headers, "upgrade")?.toLowerCase() === "websocket") {
      return refuse(outgoing, new Refusal(426, "websocket", "WebSockets are not relayed. Use an HTTP transport."));
    }
    await respond({ ...incoming, path: path.startsWith("/") ? path : `/${path}` }, outgoing, new URL(origin));
  });
  return {
    url: listener.url,
    async close() {
      for (const socket of tunnels.keys()) socket.destroy();
      await listener.close();
    },
  };
}

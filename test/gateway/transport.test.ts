import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { connect, createServer, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished } from "vitest";
import { createSender } from "../../src/http/client.ts";
import { collect } from "../../src/http/message.ts";
import { listen } from "../../src/http/server.ts";
import { gateway, model } from "../support/gateway.ts";
import { ask, CHAT, CHAT_STREAM, never, open, raw, readAll, rendered, send, written } from "../support/traffic.ts";

const MODES = ["enforce", "observe"] as const;

function wireOf({ path, body }) {
  return `POST ${path} HTTP/1.1\r\nhost: localhost\r\ncontent-length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
}

function client({ url }, text: string) {
  const socket = connect(Number(new URL(url).port), "127.0.0.1").on("error", () => {});
  const seen = { socket, text: "" };
  socket.on("data", (chunk) => {
    seen.text += chunk;
  });
  socket.write(text);
  onTestFinished(() => void socket.destroy());
  return seen;
}

/** An upstream that speaks for itself, once the start of a request has come. */
async function rawServer(answer: (socket: Socket) => unknown) {
  const server = createServer((socket) => socket.on("error", () => {}).once("data", () => answer(socket)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${server.address().port}` };
}

describe.each(MODES)("a pipelined connection, in %s", (mode) => {
  const pair = wireOf(written(CHAT, { model: "first" })) + wireOf(written({ api: "gemini", stream: true }));

  it("records every call when the client leaves while a reply waits for its turn", async () => {
    let hasAnswered = false;
    const upstream = await model((call) => {
      if (call.request.model === "first") return never(call);
      return async (outgoing) => {
        outgoing.start(200, {});
        const [opening] = rendered(call, "Mild and dry.").frames;
        await outgoing.write(Buffer.from(`${opening}: ${"x".repeat(200_000)}\n\n${opening.repeat(2000)}`));
        hasAnswered = true;
        await never(call)();
      };
    });
    const guard = await gateway(upstream, { mode });
    const { socket } = client(guard, pair);
    await expect.poll(() => hasAnswered).toBe(true);
    // A whole call through the same gateway gives it the time to read that reply.
    await send(guard, { method: "GET", path: "/v1/models" });
    socket.destroy();
    await expect.poll(() => guard.records).toMatchObject([{ outcome: "cancelled" }, { outcome: "cancelled" }]);
  });

  it("is dropped for a broken reply that waited for its turn, after the one before it", async () => {
    const upstream = await model((call) => async (outgoing) => {
      if (call.request.model === "first") {
        await expect.poll(() => guard.records.length).toBe(1);
        return raw(200, rendered(call, "First.").frames.join(""))(outgoing);
      }
      outgoing.start(200, {});
      await outgoing.write(Buffer.from(rendered(call, "Second and last.").frames[0]));
      outgoing.abort();
    });
    const guard = await gateway(upstream, { mode });
    const seen = client(guard, pair);
    await expect.poll(() => seen.socket.closed).toBe(true);
    expect(seen.text).toMatch(/First\..*Second/s);
    expect(seen.text).not.toMatch(/\r\n0\r\n\r\n$/);
  });
});

describe.each(MODES)("an upstream's odd HTTP, in %s", (mode) => {
  const reply = '{"choices":[{"message":{"content":"Mild."},"finish_reason":"stop"}]}';

  it("passes a header that is not ASCII byte for byte", async () => {
    const head = `HTTP/1.1 200 OK\r\nx-note: 晴れ é\r\ncontent-disposition: inline; filename="晴れ"\r\n`;
    const upstream = await rawServer((socket) => socket.end(`${head}content-length: ${reply.length}\r\n\r\n${reply}`));
    const seen = client(await gateway(upstream, { mode }), wireOf(written(CHAT)));
    await expect.poll(() => seen.text).toMatch(/}$/);
    expect(seen.text).toContain(head);
  });

  it.each([
    ["ends with its connection", () => ""],
    ["has a length and closes", (length) => `connection: close\r\ncontent-length: ${length}\r\n`],
  ])("passes a long body that %s", async (_name, header) => {
    for (const padding of [65_536, 70_000, 3_000_000]) {
      const body = reply.padEnd(padding);
      const upstream = await rawServer((socket) => socket.end(`HTTP/1.1 200 OK\r\n${header(body.length)}\r\n${body}`));
      const { status, text, isDropped } = await ask(await gateway(upstream, { mode }), CHAT);
      expect([status, text.length, isDropped]).toEqual([200, body.length, false]);
    }
  });

  it.each(["end", "resetAndDestroy"])("survives a socket's %s while the client is not reading", async (ending) => {
    const frame = `data: {"choices":[{"delta":{"content":"Mild "}}],"pad":"${"x".repeat(60_000)}"}\n\n`;
    let isStuck = false;
    const upstream = await rawServer(async (socket) => {
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      while (!isStuck) if (!socket.write(frame)) isStuck = await Promise.race([drain(socket), sleep(100, true)]);
      socket[ending]();
    });
    const drain = (socket) => once(socket, "drain").then(() => false);
    const guard = await gateway(upstream, { mode });
    const response = await open(guard, written(CHAT_STREAM));
    await expect.poll(() => isStuck).toBe(true);
    await readAll(response);
    // With neither a length nor chunks the body is whole as HTTP, so `observe` has delivered it.
    const outcome = mode === "observe" ? "answered" : "failed";
    await expect
      .poll(() => guard.records)
      .toMatchObject([{ outcome, reason: expect.stringContaining("broken-stream") }]);
  });

  it.each(["101 Switching Protocols\r\nupgrade: x\r\nconnection: upgrade", "099 Low", "100 Continue"])(
    "makes an error of status %j and no more",
    async (status) => {
      const guard = await gateway(await rawServer((socket) => socket.end(`HTTP/1.1 ${status}\r\n\r\n`)), { mode });
      expect(await ask(guard, CHAT)).toMatchObject({ status: 502, text: expect.stringContaining("unreachable") });
    },
  );
});

it("has the whole of a body that is not read yet when the upstream closes a connection that it could have kept", async () => {
  let closed: Promise<unknown>;
  const upstream = await rawServer((socket) => {
    closed = once(socket, "close");
    socket.end(`HTTP/1.1 200 OK\r\ncontent-length: 65536\r\n\r\n${"x".repeat(65_536)}`);
  });
  const { send, close } = createSender();
  onTestFinished(close);
  const { signal } = new AbortController();
  const { body } = await send({ url: new URL(upstream.url), method: "GET", headers: {}, signal });
  await closed;
  expect((await collect(body)).length).toBe(65_536);
});

it("goes on to the next request after one whose body nobody read", async () => {
  const guard = await gateway(await model(() => "Mild."));
  const refused = wireOf({ path: "/v1/files", body: "x".repeat(3e6) }).replace("localhost", "elsewhere.example");
  const seen = client(guard, refused + wireOf(written(CHAT)));
  await expect.poll(() => seen.text).toMatch(/^HTTP\/1.1 403.*HTTP\/1.1 200.*Mild/s);
});

it("tells a client of HTTP/1.0, to which a plain close is the end of the body, that a reply was cut", async () => {
  const upstream = await rawServer((socket) =>
    socket.end("HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n4\r\nhalf\r\n"),
  );
  const { socket } = client(await gateway(upstream), "GET /v1/files/1 HTTP/1.0\r\nhost: localhost\r\n\r\n");
  await expect(once(socket, "close")).rejects.toThrow("ECONNRESET");
});

it("lets a slow client have the end of its stream when the server closes", async () => {
  const server = createHttpServer();
  const connected = once(server, "connection");
  let sent = 0;
  let hasEnded = false;
  const listener = await listen(server, {}, async (_incoming, outgoing) => {
    const [accepted] = await connected;
    outgoing.start(200, {});
    // Until the system takes no more, and what is left waits in the process.
    for (let stuck = 0; stuck < 3; await sleep(accepted.writableLength > 0 ? 50 : 0)) {
      stuck = accepted.writableLength > 0 ? stuck + 1 : 0;
      for (; accepted.writableLength === 0; sent += 8000) {
        await outgoing.write(Buffer.alloc(8000));
        await new Promise(setImmediate);
      }
    }
    outgoing.end();
    hasEnded = true;
  });
  const response = await open(listener, { method: "GET", path: "/" });
  await expect.poll(() => hasEnded).toBe(true);
  const closed = listener.close(30_000);
  const { bytes, isDropped } = await readAll(response);
  expect([bytes.length, isDropped]).toEqual([sent, false]);
  await closed;
});

it("answers all that was pipelined before the server closes", async () => {
  const arrived = [];
  const listener = await listen(createHttpServer(), {}, async ({ path }, outgoing) => {
    await new Promise((resolve) => arrived.push(resolve));
    raw(200, `answer to ${path}`)(outgoing);
  });
  const seen = client(listener, ["/a", "/b"].map((path) => wireOf({ path, body: "" })).join(""));
  await expect.poll(() => arrived.length).toBe(2);
  const closed = listener.close(30_000);
  arrived[0]();
  await expect.poll(() => seen.text).toContain("answer to /a");
  arrived[1]();
  await Promise.all([closed, once(seen.socket, "close")]);
  expect(seen.text).toContain("answer to /b");
});

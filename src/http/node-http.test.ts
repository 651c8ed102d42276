import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { expect, it, onTestFinished } from "vitest";
import { respond } from "./message.ts";
import { listen } from "./server.ts";
import { nextTurn } from "./slices.ts";

const MB = 2 ** 20;

it.each([
  ["unread", "keep-alive"],
  ["unread", "close"],
  ["half-read", "keep-alive"],
  ["half-read", "close"],
])("throws away a refused body that is %s a little in each turn, with connection: %s", async (state, connection) => {
  const server = createServer();
  const listener = await listen(server, {}, async ({ body = [] }, outgoing) => {
    if (state === "half-read") for await (const _ of body) break;
    respond(outgoing, 413, {}, Buffer.from("Too large."));
  });
  onTestFinished(() => listener.close());
  const client = connect(Number(new URL(listener.url).port), "127.0.0.1");
  const answer = text(client);
  const [socket] = await once(server, "connection");
  client.write(`POST / HTTP/1.1\r\nhost: localhost\r\nconnection: ${connection}\r\ncontent-length: ${32 * MB}\r\n\r\n`);
  client.write(Buffer.alloc(32 * MB));

  let most = 0;
  while (socket.bytesRead < 32 * MB) {
    const before = socket.bytesRead;
    await nextTurn();
    most = Math.max(most, socket.bytesRead - before);
  }
  client.end();
  expect(await answer).toMatch(/^HTTP\/1.1 413 .*Too large\.$/s);
  expect(most).toBeLessThan(MB / 2);
});

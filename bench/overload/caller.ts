// The heavy caller and its model, in a process of their own, so that their work does not delay the caller who is timed.
import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { HEAVY_LOADS } from "./loads.ts";

const load = HEAVY_LOADS[process.argv[2] ?? ""];
if (!load) throw new Error("There is no such load.");
const { copies = 1, isPacked, isUnread, answer = () => ({ role: "assistant", content: "Done." }) } = load;
const body = load.body();
const message = answer();
const finish_reason = "tool_calls" in message ? "tool_calls" : "stop";
const reply = Buffer.from(JSON.stringify({ choices: [{ index: 0, message, finish_reason }] }));

const model = createServer((incoming, response) => incoming.resume().on("end", () => response.end(reply)));
await once(model.listen({ host: "127.0.0.1", port: 0 }), "listening");
process.send?.(`http://127.0.0.1:${(model.address() as AddressInfo).port}`);
const [gateway] = await once(process, "message");

async function call(): Promise<number> {
  const headers = { "content-type": "application/json", ...(isPacked && { "content-encoding": "gzip" }) };
  const sent = request(`${gateway}/v1/chat/completions`, { method: "POST", headers }).end(body);
  const [response] = await once(sent, "response");
  sent.on("error", () => {});
  if (!isUnread) await once(response.resume(), "end");
  return response.statusCode;
}

process.send?.(await Promise.all(Array.from({ length: copies }, call)));

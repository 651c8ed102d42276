import { setTimeout as sleep } from "node:timers/promises";
import type { Call } from "./calls.ts";
import { type Client, Hung, wireOf } from "./client.ts";
import { type Ending, endingOf } from "./endings.ts";

/** How a client behaves, and how often in a thousand. */
export const MANNERS = {
  plain: 860,
  "sends slowly": 30,
  "reads slowly": 30,
  "leaves while sending": 15,
  "leaves while waiting": 25,
  pipelines: 30,
  "pipelines and leaves": 10,
};

export type Manner = keyof typeof MANNERS;

/** Sends the calls on one connection, and tells how each ended. It closes a connection that is of no more use. */
export async function visit(client: Client, manner: Manner, calls: Call[], waitMs: number): Promise<Ending[]> {
  const wire = Buffer.concat(calls.map(wireOf));
  if (manner.includes("leaves")) {
    // The headers always go out, so the relay has a call to record.
    await client.send(manner === "leaves while sending" ? wire.subarray(0, -20) : wire);
    await sleep(waitMs);
    // A close, unlike a reset, comes after all that was sent.
    client.socket.destroySoon();
    return calls.map(() => "client left");
  }
  const size = manner === "sends slowly" ? Math.ceil(wire.length / 7) : wire.length;
  for (let start = 0; start < wire.length; start += size) {
    if (start > 0) await sleep(waitMs);
    await client.send(wire.subarray(start, start + size));
  }

  const endings: Ending[] = [];
  for (const call of calls) {
    try {
      endings.push(endingOf(call, await client.receive(manner === "reads slowly" || call.isLarge ? waitMs : 0)));
    } catch (error) {
      client.socket.destroy();
      const ending = error instanceof Hung ? "no answer" : call.isOwed ? "needless error" : "dropped connection";
      // What was pipelined behind it goes down with it.
      return [...endings, ending, ...calls.slice(endings.length + 1).map((): Ending => "dropped connection")];
    }
  }
  return endings;
}

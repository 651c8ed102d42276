// Work on a large body is done in slices, so that other calls go on meanwhile.
import { StringDecoder } from "node:string_decoder";
import { setImmediate } from "node:timers/promises";

/** Bytes. Any of our passes over so many takes a millisecond or two. */
export const SLICE = 2 ** 19;

let queue: Promise<void> = Promise.resolve();

/** All large bodies together get one slice in each turn of the event loop, however many there are. */
export function nextTurn(): Promise<void> {
  queue = queue.then(() => setImmediate());
  return queue;
}

/** A copy that shares its memory with no other buffer, and so can be moved to another thread. */
export async function concat(chunks: Buffer[]): Promise<Buffer<ArrayBuffer>> {
  const whole = Buffer.allocUnsafeSlow(chunks.reduce((size, { length }) => size + length, 0));
  let [size, due] = [0, SLICE];
  for (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += SLICE) {
      size += chunk.copy(whole, size, at, at + SLICE);
      if (size < due) continue;
      due = size + SLICE;
      await nextTurn();
    }
  }
  return whole;
}

/** At once, one wide character would make a large body take a second to decode. */
export async function textOf(body: Buffer): Promise<string> {
  if (body.length <= SLICE) return body.toString();
  const decoder = new StringDecoder();
  let text = "";
  for (let at = 0; at < body.length; at += SLICE) {
    await nextTurn();
    text += decoder.write(body.subarray(at, at + SLICE));
  }
  return text + decoder.end();
}

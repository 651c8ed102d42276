import { asObject, asString, BatchQueue, messageOf } from "../core/index.ts";
import type { Entry } from "./entry.ts";

/** Holds calls until `write` has stored them. The docs promise its delays and its size. */
export function createWriteQueue(write: (entries: Entry[]) => Promise<void>, timeoutMs = 6000): BatchQueue<Entry> {
  let hasWarned = false;

  /** Halves a batch until the calls that the database can never take stand alone. Returns how many those are. */
  async function store(batch: Entry[]): Promise<number> {
    try {
      await write(batch);
      return 0;
    } catch (error) {
      if (!isBadData(error)) throw error;
      const half = Math.floor(batch.length / 2);
      if (half > 0) return (await store(batch.slice(0, half))) + (await store(batch.slice(half)));
      const warning = `failloud cannot store some calls: ${messageOf(error)}. The database's encoding must be UTF8.`;
      if (!hasWarned) process.emitWarning(warning);
      hasWarned = true;
      return 1;
    }
  }

  return new BatchQueue({
    write: store,
    delayMs: 250,
    retryMs: () => 1000,
    timeoutMs,
    sizeOf: ({ record, exchange }) => record.length + (exchange?.length ?? 0),
    maxSize: 64 * 2 ** 20,
    // Small, since a batch is prepared on the thread that relays traffic.
    maxBatch: { items: 500, size: 2 ** 20 },
  });
}

/** PostgreSQL's class 22, such as a character that the database's encoding lacks. Any other failure may pass. */
function isBadData(error: unknown): boolean {
  return asString(asObject(error).code)?.startsWith("22") === true;
}

import { asObject, asString, messageOf, within } from "../core/index.ts";
import type { Entry } from "./entry.ts";

/** docs/ledger.md promises these figures. */
const DELAY_MS = 250;
const RETRY_MS = 1000;
const PATIENCE_MS = 6000;
const MOST_QUEUED_CHARACTERS = 64 * 2 ** 20;
/** Small, since a batch is prepared on the thread that relays traffic. */
const BATCH = { entries: 500, characters: 2 ** 20 };

/** Holds calls until they are stored. When it is full, new ones are counted as lost. */
export class WriteQueue {
  lost = 0;
  readonly #write: (entries: Entry[]) => Promise<void>;
  readonly #entries: Entry[] = [];
  #characters = 0;
  #timer?: NodeJS.Timeout;
  #writing?: Promise<void>;
  #isClosed = false;
  #hasWarned = false;

  constructor(write: (entries: Entry[]) => Promise<void>) {
    this.#write = write;
  }

  get length(): number {
    return this.#entries.length;
  }

  add(entry: Entry): void {
    if (this.#isClosed || this.#characters + sizeOf(entry) > MOST_QUEUED_CHARACTERS) {
      this.lost++;
      return;
    }
    this.#entries.push(entry);
    this.#characters += sizeOf(entry);
    this.#flushIn(DELAY_MS);
  }

  /** Resolves when what is queued now is stored, or a write has failed. */
  async flush(): Promise<void> {
    await this.#writing;
    this.#writing ??= this.#drain().finally(() => {
      this.#writing = undefined;
    });
    await this.#writing;
  }

  /** Writes for as long as that gets anywhere. */
  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    for (let before = Infinity; this.length > 0 && this.length < before; ) {
      before = this.length;
      await within(PATIENCE_MS, this.flush());
    }
    this.lost += this.#entries.splice(0).length;
  }

  #flushIn(milliseconds: number): void {
    if (this.#isClosed) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      if (this.#writing) this.#flushIn(DELAY_MS);
      else void this.flush();
    }, milliseconds).unref();
  }

  async #drain(): Promise<void> {
    try {
      // What arrives meanwhile waits for its own timer, or steady traffic would be written call by call.
      for (let left = this.length; left > 0 && this.length > 0; ) {
        const batch = this.#nextBatch();
        const refusals = await this.#store(batch);
        if (refusals[0] && !this.#hasWarned) {
          process.emitWarning(
            `failloud cannot store some calls: ${refusals[0]}. The database's encoding must be UTF8.`,
          );
          this.#hasWarned = true;
        }
        this.lost += refusals.length;
        for (const entry of this.#entries.splice(0, batch.length)) this.#characters -= sizeOf(entry);
        left -= batch.length;
      }
    } catch {
      clearTimeout(this.#timer);
      this.#timer = undefined;
      this.#flushIn(RETRY_MS);
    }
  }

  /** A call that the database can never take must not hold up the rest. Returns what it said of each such call. */
  async #store(batch: Entry[]): Promise<string[]> {
    try {
      await this.#write(batch);
      return [];
    } catch (error) {
      if (!isBadData(error)) throw error;
      if (batch.length === 1) return [messageOf(error)];
      const half = Math.floor(batch.length / 2);
      return [...(await this.#store(batch.slice(0, half))), ...(await this.#store(batch.slice(half)))];
    }
  }

  #nextBatch(): Entry[] {
    let characters = 0;
    return this.#entries.slice(0, BATCH.entries).filter((entry, index) => {
      characters += sizeOf(entry);
      return index === 0 || characters <= BATCH.characters;
    });
  }
}

/** PostgreSQL's class 22, such as a character that the database's encoding lacks. Any other failure may pass. */
function isBadData(error: unknown): boolean {
  return asString(asObject(error).code)?.startsWith("22") === true;
}

function sizeOf({ record, exchange }: Entry): number {
  return record.length + (exchange?.length ?? 0);
}

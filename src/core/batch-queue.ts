import { within } from "./abort.ts";

interface BatchOptions<T> {
  /** Resolves to how many items were refused for good. When it rejects, the batch is tried again. */
  write(batch: T[]): Promise<number>;
  /** From the first item to the write. */
  delayMs: number;
  /** From a failed write to the next. */
  retryMs(error: unknown): number;
  /** How long `close` waits for a write. */
  timeoutMs: number;
  sizeOf(item: T): number;
  /** Of all that is queued, as `sizeOf` counts. */
  maxSize: number;
  maxBatch: { items: number; size?: number };
}

/** Holds items until they are written, in batches and in order. When it is full, new ones are counted as lost. */
export class BatchQueue<T> {
  lost = 0;
  readonly #options: BatchOptions<T>;
  readonly #items: T[] = [];
  #size = 0;
  #timer?: NodeJS.Timeout;
  #writing?: Promise<void>;
  #isClosed = false;

  constructor(options: BatchOptions<T>) {
    this.#options = options;
  }

  get length(): number {
    return this.#items.length;
  }

  /** Takes all of the items or none. */
  add(...items: T[]): void {
    const size = this.#sizeOf(items);
    if (this.#isClosed || this.#size + size > this.#options.maxSize) {
      this.lost += items.length;
      return;
    }
    this.#items.push(...items);
    this.#size += size;
    this.#flushIn(this.#options.delayMs);
  }

  /** Resolves when what is queued now is written, or a write has failed. */
  async flush(): Promise<void> {
    await this.#writing;
    this.#writing ??= this.#drain().finally(() => {
      this.#writing = undefined;
    });
    await this.#writing;
  }

  /** Writes for as long as the queue shrinks, and counts the rest as lost. */
  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    for (let before = Infinity; this.length > 0 && this.length < before; ) {
      before = this.length;
      await within(this.#options.timeoutMs, this.flush());
    }
    this.lost += this.#items.splice(0).length;
  }

  #flushIn(milliseconds: number): void {
    if (this.#isClosed) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      if (this.#writing) this.#flushIn(this.#options.delayMs);
      else void this.flush();
    }, milliseconds).unref();
  }

  async #drain(): Promise<void> {
    try {
      // What arrives meanwhile waits for its own timer, or steady traffic would be written item by item.
      for (let left = this.length; left > 0 && this.length > 0; ) {
        const batch = this.#nextBatch();
        const refused = await this.#options.write(batch);
        this.lost += refused;
        this.#size -= this.#sizeOf(this.#items.splice(0, batch.length));
        left -= batch.length;
      }
    } catch (error) {
      clearTimeout(this.#timer);
      this.#timer = undefined;
      this.#flushIn(this.#options.retryMs(error));
    }
  }

  #nextBatch(): T[] {
    const { items, size: maxSize = Infinity } = this.#options.maxBatch;
    let size = 0;
    return this.#items.slice(0, items).filter((item, index) => {
      size += this.#options.sizeOf(item);
      return index === 0 || size <= maxSize;
    });
  }

  #sizeOf(items: T[]): number {
    return items.reduce((sum, item) => sum + this.#options.sizeOf(item), 0);
  }
}

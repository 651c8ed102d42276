import { deflateSync, inflateSync } from "node:zlib";
import type { Draft } from "./plan.ts";
import type { Store } from "./store.ts";
import { hashOf } from "./target.ts";

/** One change's copies of documents. No other change uses them, so they can be deleted without a lock. */
export class Copies {
  readonly #store: Store;
  readonly #shared: string;
  readonly #own: string;

  constructor(store: Store, prefix: string, id: string) {
    this.#store = store;
    this.#shared = prefix;
    this.#own = `${prefix}${id}/`;
  }

  /** Returns the hash that finds the copy. */
  async keep(bytes: Uint8Array): Promise<string> {
    const hash = hashOf(bytes);
    if (!(await this.#store.get(this.#own + hash))) {
      await this.#store.set(this.#own + hash, deflateSync(bytes).toString("base64"), undefined);
    }
    return hash;
  }

  async keepDrafts(drafts: Draft[]): Promise<void> {
    for (const bytes of drafts.flatMap(({ before, after }) => [before, after])) await this.keep(bytes);
  }

  async read(hash: string): Promise<Uint8Array> {
    const packed = await this.#bytesAt(this.#own + hash);
    // In format 1 of the ledger, all changes shared their copies.
    const bytes = packed ? inflateSync(packed) : await this.#bytesAt(this.#shared + hash);
    if (!bytes || hashOf(bytes) !== hash) throw new Error("The ledger's copy of a document is missing or damaged.");
    return bytes;
  }

  async deleteAllBut(hashes: string[]): Promise<void> {
    const needed = new Set(hashes.map((hash) => this.#own + hash));
    for (const { key, version } of await this.#store.list(this.#own)) {
      if (!needed.has(key)) await this.#store.delete(key, version);
    }
  }

  async #bytesAt(key: string): Promise<Buffer | undefined> {
    const entry = await this.#store.get<string>(key);
    return entry && Buffer.from(entry.value, "base64");
  }
}

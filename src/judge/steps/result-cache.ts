import { LRUCache } from "lru-cache";
import type { Failure } from "../results/failure.ts";

export const CACHED_CHARACTERS = 16 * 1024 * 1024;
/** What an entry costs, however short its text. */
const OVERHEAD = 200;

/** How recent results ended, by their text. An agent resends its history with each request. */
export class ResultCache {
  readonly #entries = new LRUCache<string, { facts: unknown[]; failure?: Failure }>({
    maxSize: CACHED_CHARACTERS,
    maxEntrySize: CACHED_CHARACTERS / 8,
    sizeCalculation: ({ facts }, text) =>
      facts.reduce<number>((size, fact) => size + (typeof fact === "string" ? fact.length : 0), text.length + OVERHEAD),
  });

  /** `facts` are all that `classify` depends on, besides the text. */
  failureOf(text: string, facts: unknown[], classify: () => Failure | undefined): Failure | undefined {
    const known = this.#entries.get(text);
    if (known?.facts.every((fact, at) => fact === facts[at])) return known.failure;
    const failure = classify();
    this.#entries.set(text, { facts, failure });
    return failure;
  }
}

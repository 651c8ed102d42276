/** What any entry costs, however short its content. */
const OVERHEAD = 200;
const TRACES = 2 ** 16;

interface Entry<V> {
  value: V;
  size: number;
}

/** In characters. */
interface Capacity {
  least: number;
  most: number;
}

/**
 * Remembers results for about as long as they are asked for. It starts small, and grows only when it is handed again
 * what it has forgotten. `traceOf` gives a 32-bit hash by which it notices that; a collision does no harm.
 */
export class Memo<K, V> {
  readonly #capacity: Capacity;
  readonly #traceOf: (key: K) => number;
  readonly #traces = new Int32Array(TRACES);
  #young = new Map<K, Entry<V>>();
  #old = new Map<K, Entry<V>>();
  /** How much a generation holds, and how much of that the young one has used. */
  #room: number;
  #used = 0;

  constructor(capacity: Capacity, traceOf: (key: K) => number) {
    this.#capacity = capacity;
    this.#traceOf = traceOf;
    this.#room = capacity.least / 2;
  }

  get(key: K): V | undefined {
    const young = this.#young.get(key);
    if (young) return young.value;
    const old = this.#old.get(key);
    if (old) this.#keep(key, old);
    return old?.value;
  }

  /** An entry that would push out many others is not kept. */
  set(key: K, value: V, length: number): void {
    const size = length + OVERHEAD;
    if (size > this.#capacity.least / 8) return;
    const trace = this.#traceOf(key) | 0;
    const slot = trace & (TRACES - 1);
    const wasForgotten = this.#traces[slot] === trace && !this.#young.has(key) && !this.#old.has(key);
    if (wasForgotten) this.#room = Math.min(this.#room + size, this.#capacity.most / 2);
    this.#traces[slot] = trace;
    this.#keep(key, { value, size });
  }

  #keep(key: K, entry: Entry<V>): void {
    if (this.#used + entry.size > this.#room) {
      this.#old = this.#young;
      this.#young = new Map();
      this.#used = 0;
      // Room that is no longer needed is given back bit by bit.
      this.#room = Math.max(this.#room * 0.99, this.#capacity.least / 2);
    }
    this.#young.set(key, entry);
    this.#used += entry.size;
  }
}

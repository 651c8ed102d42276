/** What any entry costs, however short its content. */
const OVERHEAD = 200;

/** Remembers results for about as long as they are asked for. It holds at most `capacity` characters' worth. */
export class Memo<K, V> {
  readonly #half: number;
  #young = new Map<K, { value: V; size: number }>();
  #old = new Map<K, { value: V; size: number }>();
  #size = 0;

  constructor(capacity: number) {
    this.#half = capacity / 2;
  }

  get(key: K): V | undefined {
    const young = this.#young.get(key);
    if (young) return young.value;
    const old = this.#old.get(key);
    if (old) this.set(key, old.value, old.size);
    return old?.value;
  }

  /** An entry that would push out many others is not kept. */
  set(key: K, value: V, size: number): void {
    if (size > this.#half / 8) return;
    if (this.#size + size + OVERHEAD > this.#half) {
      this.#old = this.#young;
      this.#young = new Map();
      this.#size = 0;
    }
    this.#young.set(key, { value, size });
    this.#size += size + OVERHEAD;
  }
}

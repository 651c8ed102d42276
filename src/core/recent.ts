/** A map of bounded size, which forgets what was set longest ago. */
export class Recent<K, V> extends Map<K, V> {
  readonly #capacity: number;

  constructor(capacity: number) {
    super();
    this.#capacity = capacity;
  }

  override set(key: K, value: V): this {
    this.delete(key);
    for (const oldest of this.keys()) {
      if (this.size < this.#capacity) break;
      this.delete(oldest);
    }
    return super.set(key, value);
  }
}

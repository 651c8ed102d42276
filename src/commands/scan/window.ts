/** The latest part of a byte stream, addressed by offsets from the stream's start. */
export class Window {
  #bytes = Buffer.alloc(0);
  #start = 0;
  #end = 0;

  get end(): number {
    return this.#end;
  }

  /** What lies before `keepFrom` may be forgotten. */
  append(chunk: Buffer, keepFrom: number): void {
    if (this.#end - this.#start + chunk.length > this.#bytes.length) {
      const kept = this.#bytes.subarray(keepFrom - this.#start, this.#end - this.#start);
      const needed = kept.length + chunk.length;
      if (2 * needed > this.#bytes.length) this.#bytes = Buffer.allocUnsafe(2 * needed);
      this.#start = keepFrom;
      kept.copy(this.#bytes);
    }
    this.#end += chunk.copy(this.#bytes, this.#end - this.#start);
  }

  at(offset: number): number {
    return this.#bytes[offset - this.#start] ?? 0;
  }

  indexOf(byte: number, from: number): number | undefined {
    const index = this.#bytes.subarray(from - this.#start, this.#end - this.#start).indexOf(byte);
    return index < 0 ? undefined : from + index;
  }

  /** The offset of the next byte that is wanted, or the end. */
  find(from: number, isWanted: (byte: number) => boolean): number {
    const [bytes, start] = [this.#bytes, this.#start];
    const length = this.#end - start;
    let index = from - start;
    while (index < length && !isWanted(bytes[index] ?? 0)) index++;
    return start + index;
  }

  text(start: number, end: number): string {
    return this.#bytes.toString("utf8", start - this.#start, end - this.#start);
  }
}

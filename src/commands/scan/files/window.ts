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
      const kept = this.slice(keepFrom);
      const needed = kept.length + chunk.length;
      if (2 * needed > this.#bytes.length) this.#bytes = Buffer.allocUnsafe(2 * needed);
      this.#start = keepFrom;
      kept.copy(this.#bytes);
    }
    this.#end += chunk.copy(this.#bytes, this.#end - this.#start);
  }

  /** A view, which the next `append` may overwrite. */
  slice(start: number, end = this.#end): Buffer {
    return this.#bytes.subarray(start - this.#start, end - this.#start);
  }
}

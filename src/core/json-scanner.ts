export const SPACE = 0x20;
const QUOTE = 0x22;
export const COMMA = 0x2c;
export const COLON = 0x3a;
export const OPEN_ARRAY = 0x5b;
export const CLOSE_ARRAY = 0x5d;
export const OPEN_OBJECT = 0x7b;
export const CLOSE_OBJECT = 0x7d;
const BACKSLASH = 0x5c;

export const opens = (byte: number | undefined): boolean => byte === OPEN_OBJECT || byte === OPEN_ARRAY;
export const closes = (byte: number | undefined): boolean => byte === CLOSE_OBJECT || byte === CLOSE_ARRAY;

/** Follows the strings and brackets in the bytes of JSON, which may be invalid and may come in chunks. */
export class JsonScanner {
  /** How many brackets are open. */
  depth = 0;
  inString = false;
  #isEscaped = false;

  /**
   * Reads the next chunk. `visit` gets each byte that is neither white space nor inside a string, opening quotes
   * included, once `depth` has counted it. It stops the scan by returning true, which is then the result.
   */
  scan(json: Uint8Array, visit?: (byte: number, offset: number) => boolean): boolean {
    for (let offset = 0; offset < json.length; offset++) {
      const byte = json[offset] ?? 0;
      if (this.#isEscaped) this.#isEscaped = false;
      else if (this.inString) offset = this.#skipString(json, offset);
      else if (byte > SPACE) {
        this.inString = byte === QUOTE;
        this.#isEscaped = byte === BACKSLASH;
        if (opens(byte)) this.depth++;
        else if (closes(byte)) this.depth--;
        if (visit?.(byte, offset)) return true;
      }
    }
    return false;
  }

  /** Gives up a string that was never closed. */
  leaveString(): void {
    this.inString = false;
    this.#isEscaped = false;
  }

  #skipString(json: Uint8Array, from: number): number {
    const end = closingQuote(json, from);
    this.inString = end === json.length;
    this.#isEscaped = this.inString && isEscaped(json, end, from);
    return end;
  }
}

/** The offset of the first quote from `from` on that is not escaped, or the length of `json`. */
function closingQuote(json: Uint8Array, from: number): number {
  let quote = json.indexOf(QUOTE, from);
  while (quote !== -1 && isEscaped(json, quote, from)) quote = json.indexOf(QUOTE, quote + 1);
  return quote === -1 ? json.length : quote;
}

function isEscaped(json: Uint8Array, offset: number, from: number): boolean {
  let start = offset;
  while (start > from && json[start - 1] === BACKSLASH) start--;
  return (offset - start) % 2 === 1;
}

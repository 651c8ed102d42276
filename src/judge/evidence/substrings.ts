const GRAM = 4;
const MOST_PLACES_TRIED = 500;

/**
 * Finds a string in a text whatever its case, spacing and punctuation, in a time that does not grow with the text.
 * Each run of four characters is chained to its earlier places, as a compressor does it.
 */
export class Substrings {
  readonly #text: Uint16Array;
  readonly #bits: number;
  readonly #latest: Int32Array;
  readonly #counts: Int32Array;
  readonly #earlier: Int32Array;

  constructor(squeezed: Uint16Array) {
    this.#text = squeezed;
    this.#bits = Math.min(18, 32 - Math.clz32(this.#text.length + 1));
    this.#latest = new Int32Array(2 ** this.#bits).fill(-1);
    this.#counts = new Int32Array(2 ** this.#bits);
    this.#earlier = new Int32Array(this.#text.length);
    for (let at = 0; at + GRAM <= this.#text.length; at++) {
      const slot = this.#slot(this.#text, at);
      this.#earlier[at] = this.#latest[slot] ?? -1;
      this.#latest[slot] = at;
      this.#counts[slot] = (this.#counts[slot] ?? 0) + 1;
    }
  }

  /** Also true when the needle is too short, or the text too repetitive, to prove it absent. */
  mayHold(needle: Uint16Array): boolean {
    if (needle.length < GRAM) return true;
    const count = (at: number): number => this.#counts[this.#slot(needle, at)] ?? 0;
    let rarest = 0;
    for (let at = 1; at + GRAM <= needle.length; at++) if (count(at) < count(rarest)) rarest = at;
    let place = this.#latest[this.#slot(needle, rarest)] ?? -1;
    for (let tried = 0; place >= 0; tried++) {
      const start = place - rarest;
      if (tried === MOST_PLACES_TRIED || needle.every((code, at) => code === this.#text[start + at])) return true;
      place = this.#earlier[place] ?? -1;
    }
    return false;
  }

  #slot(codes: Uint16Array, start: number): number {
    let hash = 0;
    for (let at = start; at < start + GRAM; at++) hash = Math.imul(hash ^ (codes[at] ?? 0), 0x9e3779b1);
    return hash >>> (32 - this.#bits);
  }
}

/** False when the needle's first characters are nowhere in the text, which takes no index to see. */
export function mayStartIn(squeezed: Uint16Array, needle: Uint16Array): boolean {
  if (needle.length < GRAM) return true;
  const [first = 0, second, third, fourth] = needle;
  for (let at = squeezed.indexOf(first); at >= 0; at = squeezed.indexOf(first, at + 1)) {
    if (squeezed[at + 1] === second && squeezed[at + 2] === third && squeezed[at + 3] === fourth) return true;
  }
  return false;
}

/** The letters and digits of a text, in lower case. */
export function squeeze(text: string): Uint16Array {
  const lower = text.toLowerCase();
  const codes = new Uint16Array(lower.length);
  let length = 0;
  for (let at = 0; at < lower.length; at++) {
    const code = lower.charCodeAt(at);
    if (isLetterOrDigit(code)) codes[length++] = code;
  }
  return codes.subarray(0, length);
}

function isLetterOrDigit(code: number): boolean {
  if (code < 0xc0) return (code >= 0x30 && code <= 0x39) || (code >= 0x61 && code <= 0x7a);
  // The gaps hold punctuation and symbols, CJK and full-width ones included.
  return code < 0x2000 || (code > 0x303f && code < 0xfe00);
}

import { matchesOf } from "../../core/index.ts";

/** Each match costs a look at its surroundings, and a text with this many in it is about markup. */
const MOST_MATCHES = 1000;

/** Follows Markdown text piece by piece, and knows whether its end is inside code. */
export class CodeSpans {
  /** The length of the run of backticks that opened the code, or 0. */
  #open = 0;
  /** Backticks at the very end, which the next piece may continue. */
  #run = 0;

  get inside(): boolean {
    return this.#openAfterRun() > 0;
  }

  push(text: string): void {
    for (let index = 0; index < text.length; index++) {
      if (text[index] === "`") this.#run++;
      else {
        this.#open = this.#openAfterRun();
        this.#run = 0;
        if (text[index] === "\n" && this.#open < 3) this.#open = 0;
      }
    }
  }

  #openAfterRun(): number {
    if (this.#open === 0) return this.#run;
    return this.#run >= this.#open ? 0 : this.#open;
  }
}

export interface Located {
  text: string;
  start: number;
  end: number;
  inCode: boolean;
}

/** The matches of a global pattern, each with whether it stands in a code fence or span. */
export function* locate(text: string, pattern: RegExp): Generator<Located> {
  const code = new CodeSpans();
  let read = 0;
  let count = 0;
  for (const match of matchesOf(text, pattern)) {
    if (++count > MOST_MATCHES) return;
    code.push(text.slice(read, match.index));
    read = match.index;
    yield { text: match[0], start: read, end: read + match[0].length, inCode: code.inside };
  }
}

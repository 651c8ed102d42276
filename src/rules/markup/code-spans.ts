/** Follows Markdown text piece by piece, and knows whether its end is inside code. Cut no run of backticks in two. */
export class CodeSpans {
  #open = 0;

  get inside(): boolean {
    return this.#open > 0;
  }

  push(text: string): void {
    for (const [mark] of text.matchAll(/`+|\n/g)) {
      if (mark === "\n") this.#open = this.#open < 3 ? 0 : this.#open;
      else if (this.#open === 0) this.#open = mark.length;
      else if (mark.length >= this.#open) this.#open = 0;
    }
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
  for (const match of text.matchAll(pattern)) {
    code.push(text.slice(read, match.index));
    read = match.index;
    yield { text: match[0], start: read, end: read + match[0].length, inCode: code.inside };
  }
}

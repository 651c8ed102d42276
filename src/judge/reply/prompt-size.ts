import type { ModelRequest, Turn } from "../../core/index.ts";

/** No tokenizer makes less than one token of a word, so this is a floor on the tokens in `text`. */
export function countWords(text: string): number {
  let words = 0;
  let inWord = false;
  for (let index = 0; index < text.length; index++) {
    const wasInWord = inWord;
    inWord = text.charCodeAt(index) > 0x20;
    if (inWord && !wasInWord) words++;
  }
  return words;
}

export function promptWords({ turns }: ModelRequest): number {
  return sumOverTexts(turns, countWords);
}

/** Real text runs to 3 to 5 characters a token. A count in that range needs no closer look. */
export function isPlausibleCount({ turns }: ModelRequest, tokens: number, moreCharacters = 0): boolean {
  return tokens * 5 >= sumOverTexts(turns, (text) => text.length) + moreCharacters;
}

function sumOverTexts(turns: Turn[], measure: (text: string) => number): number {
  return turns.reduce((sum, turn) => sum + measure(turn.text), 0);
}

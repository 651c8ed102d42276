import { type Job, undoneOf } from "./job.ts";

/** Small models lose count in longer lists, and a part with its answer fits a context of 2,048 tokens. */
const PART = { characters: 2400, texts: 40 };

/** The texts still to ask about, each of them once, in lists that fit one call. */
export function partsOf(job: Job): string[][] {
  const parts: string[][] = [];
  let room = 0;
  for (const text of new Set(undoneOf(job).map(({ text }) => text))) {
    const part = parts.at(-1);
    if (part && text.length <= room && part.length < PART.texts) part.push(text);
    else {
      parts.push([text]);
      room = PART.characters;
    }
    room -= text.length;
  }
  return parts;
}

import { clip, messageOf } from "../../core/index.ts";
import { leakOf } from "./find.ts";

/** The text could not be checked. The message quotes none of it, and the cause may. */
export class Unchecked extends Error {}

/** Runs a classifier or a shaper that the user wrote. */
export async function runCallback(name: string, callback: (text: string) => unknown, text: string): Promise<unknown> {
  try {
    return await callback(text);
  } catch (cause) {
    throw new Unchecked(`${name} threw: ${withoutText(messageOf(cause), text)}`, { cause });
  }
}

export function wrongReturn(name: string, value: unknown, wanted: string): Unchecked {
  const isPlain = value === undefined || value === null || typeof value === "boolean";
  return new Unchecked(
    `${name} returned ${isPlain ? value : `a value of type ${typeof value}`}, and must return ${wanted}`,
  );
}

/** An error may quote the text that it was given, as those of `JSON.parse` do. */
export function withoutText(message: string, text: string): string {
  const said = message.replace(/"([^"]+)"/g, (quote, words: string) => (text.includes(words) ? '"…"' : quote));
  return leakOf(text, said) ? "an error that repeats the text (see the evidence)" : clip(said, 200);
}

import { styleText } from "node:util";
import type { Span, Tone } from "./view.ts";

/** Colours text for a terminal. */
export type Paint = (style: Pick<Span, "tone" | "isStrong">, text: string) => string;

const COLOURS = {
  pass: "green",
  fail: "red",
  inconclusive: "yellow",
  error: "red",
  warning: "yellow",
  dim: "dim",
  hint: "cyan",
} as const satisfies Record<Tone, string>;

export const plain: Paint = (_style, text) => text;

const coloured: Paint = ({ tone, isStrong }, text) => {
  const formats = [...(isStrong ? ["bold" as const] : []), ...(tone ? [COLOURS[tone]] : [])];
  return text && formats.length > 0 ? styleText(formats, text, { validateStream: false }) : text;
};

export function painterFor(stream: NodeJS.WriteStream): Paint {
  // Node 20 looks at the stream only when it is given a single format.
  return styleText("red", "x", { stream }) === "x" ? plain : coloured;
}

/** One line with no control or direction characters, so that a model's text cannot drive or disguise the terminal. */
export function printable(text: string): string {
  return text.replace(/\s+/g, " ").replace(/[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu, "\uFFFD");
}

import { styleText } from "node:util";
import type { Severity, Verdict } from "../core/index.ts";

export type Format = Parameters<typeof styleText>[0];

/** Colours text, or leaves it plain for a stream that is no terminal. */
export type Paint = (format: Format, text: string) => string;

export function painterFor(stream: NodeJS.WriteStream): Paint {
  // Node 20 looks at the stream only when it is given a single format.
  const isPlain = styleText("red", "x", { stream }) === "x";
  return (format, text) => (isPlain ? text : styleText(format, text, { validateStream: false }));
}

export const COLOURS = {
  pass: "green",
  fail: "red",
  inconclusive: "yellow",
  error: "red",
  warning: "yellow",
} as const satisfies Record<Verdict | Severity, Format>;

/** One line with no control or direction characters, so that a model's text cannot drive or disguise the terminal. */
export function printable(text: string): string {
  return text.replace(/\s+/g, " ").replace(/[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu, "\uFFFD");
}

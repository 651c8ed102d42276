import { expect } from "vitest";
import { READS } from "./model.ts";

/** Makes the changes of a printed fix as a reader would: at every line that looks like a hunk's old one. */
export function applyDiff(source: string, diff: string): string {
  return diff.split("\n\n").reduce((text, hunk) => {
    const lines = hunk.split("\n").map((line) => ({ mark: line[0], code: line.slice(1) }));
    const old = lines.find(({ mark }) => mark !== "+");
    if (!old) return `${lines.map(({ code }) => code).join("\n")}\n${text}`;
    const pattern = old.code
      .split("...")
      .map((part) => part.replace(/[^\w\s]/g, "\\$&").replace("each_tool", `(?:${Object.keys(READS).join("|")})`))
      .join("(.*)")
      // A signature may end with its return type.
      .replace(/\\:$/, ".*:");
    const place = new RegExp(`^${pattern}$`, "gm");
    expect(text).toMatch(place);
    const kept = lines.filter(({ mark }) => mark !== "-");
    return text.replace(place, (line, own) =>
      kept.map(({ mark, code }) => (mark === "+" ? code.replace("...", own) : line)).join("\n"),
    );
  }, source);
}

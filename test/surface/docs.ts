// What the user docs show.
import { FENCED, PAGES, readPage } from "../support/docs.ts";

const text = PAGES.filter((page) => page !== "docs/architecture.md")
  .map(readPage)
  .join("\n");

const spansIn = (prose: string) => Array.from(prose.matchAll(/`([^`\n]+)`/g), ([, span]) => span);

const words = new Set([...text.match(FENCED), ...spansIn(text.replace(FENCED, ""))].join(" ").match(/[\w-]+/g));

/** Whether the name appears as code. */
export const isShown = (name: string) => words.has(name);

export const shownLike = (pattern: RegExp) => text.match(pattern);

/** The names in the columns with this heading, in any table of a reference page. */
export function shownUnder(page: string, heading: string): string[] {
  return readPage(`docs/reference/${page}`)
    .match(/(?:^\|.*\r?\n)+/gm)
    .flatMap((table) => {
      const [head, , ...rows] = table.split("\n").map((row) => row.split("|").map((cell) => cell.trim()));
      return rows.flatMap((row) => spansIn(row[head.indexOf(heading)] ?? ""));
    });
}

import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, it } from "vitest";
import { referencePages } from "../scripts/reference/pages.ts";
import { DOCS, FENCED, PAGES, readPage } from "./support/docs.ts";

const proseOf = (page: string) => readPage(page).replace(FENCED, "");

function linksIn(page: string): string[] {
  const prose = proseOf(page).replace(/`[^`\n]*`/g, "");
  return Array.from(prose.matchAll(/\]\(([^)\s]+)\)|src="([^"]+)"/g), ([, link, image]) => link ?? image).filter(
    (link) => !/^https?:/.test(link),
  );
}

/** As GitHub makes them. */
function anchorsIn(page: string): string[] {
  return Array.from(proseOf(page).matchAll(/^#+ (.+)$/gm), ([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

it("has a reference that is up to date", async () => {
  for (const { path, text } of await referencePages()) {
    expect(readFileSync(path, "utf8"), `${path} is stale. Run: npm run docs`).toBe(text);
  }
});

it.each(PAGES)("%s links only to what the package ships", (page) => {
  // npm always adds README.md and LICENSE.
  const listed = ["README.md", "LICENSE", ...JSON.parse(readPage("package.json")).files];
  const shipped = listed.flatMap((name) => (name === "docs" ? DOCS : [name]));
  const broken = linksIn(page).filter((link) => {
    const [path, anchor] = link.split("#");
    const file = path ? posix.join(posix.dirname(page), path) : page;
    return !shipped.includes(file) || (anchor && !anchorsIn(file).includes(anchor));
  });
  expect(shipped).toContain(page);
  expect(broken).toEqual([]);
});

it("indexes every page", () => {
  const indexed = ["README.md", ...linksIn("docs/README.md")].map((link) => `docs/${link}`);
  expect(PAGES.filter((page) => page.startsWith("docs/") && !indexed.includes(page))).toEqual([]);
});

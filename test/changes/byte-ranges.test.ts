// Whatever the page and whatever the new text, only the text of the chosen passage changes.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { Parser } from "htmlparser2";
import { describe, expect, it } from "vitest";
import { fileTarget } from "../../src/changes/files/file-target.ts";
import { tidy } from "../../src/changes/files/token.ts";
import { folderWith } from "../support/cli.ts";
import { htmlPage, markdownPage, PROTECT, rewording, textPage } from "../support/generated-pages.ts";
import { editing, propose, site } from "./support.ts";

const RUNS = 150;
const WHOLE_RUNS = 20;

/** A page as the tree builder sees it, which the target does not use. */
function parsed(page: string) {
  const seen = { markup: [], text: "" };
  const note = (...event) => void seen.markup.push(event);
  const ontext = (text) => {
    seen.text += text.replace(/[\s\u00AD]/g, "");
  };
  new Parser({ onopentag: note, onclosetag: note, oncomment: note, onprocessinginstruction: note, ontext }).end(page);
  return seen;
}

const secretsIn = (page: Buffer) => String(page).match(/SECRET/g);

describe.each([
  ["HTML", htmlPage],
  ["Markdown", markdownPage],
  ["text", textPage],
])("a generated %s file", (kind, pages) => {
  it("shows nothing that is out of bounds, and takes new text in its passage alone", () => {
    const target = fileTarget(folderWith(), { protect: PROTECT });
    let written = 0;
    const property = fc.property(pages, fc.nat(), rewording, ({ name, source }, pick, reword) => {
      const before = Buffer.from(source);
      const passages = target.passages(name, before);
      expect(JSON.stringify(passages)).not.toContain("SECRET");
      for (const [index, { start }] of passages.entries()) expect(start >= (passages[index - 1]?.end ?? 0)).toBe(true);
      const passage = passages[pick % passages.length];
      if (!passage) return;
      const text = reword(passage.text);
      const encoded = target.encode(name, before, passage, text);
      if (!encoded.ok) return;
      written++;

      const after = Buffer.concat([before.subarray(0, passage.start), encoded.bytes, before.subarray(passage.end)]);
      const wanted = passages.map((each) => (each === passage ? tidy(text) : each.text));
      expect(target.passages(name, after).map((each) => each.text)).toEqual(
        wanted.filter((each) => /[\p{L}\p{N}]/u.test(each)),
      );
      expect(secretsIn(after)).toEqual(secretsIn(before));
      if (kind !== "HTML") return;
      const [was, is] = [parsed(source), parsed(String(after))];
      expect(is.markup).toEqual(was.markup);
      const [old, fresh] = [passage.text, tidy(text)].map((each) => each.replaceAll(" ", ""));
      const places = [...was.text.split("").keys()].filter((at) => was.text.startsWith(old, at));
      expect(places.map((at) => was.text.slice(0, at) + fresh + was.text.slice(at + old.length))).toContain(is.text);
    });
    fc.assert(property, { numRuns: RUNS });
    // Refusing everything would be safe too.
    expect(written).toBeGreaterThan(RUNS * 0.6);
  });
});

describe("a generated file, from request to undo", () => {
  it("keeps every byte outside the approved ranges, and gets all of them back", async () => {
    let edit: (line: string) => string;
    const { root, write, open } = await site(
      {},
      editing((line) => edit(line)),
    );
    const target = fileTarget(root, { protect: PROTECT });
    const changes = await open({ target });
    const pages = fc.oneof(htmlPage, htmlPage, markdownPage, textPage);
    let applied = 0;
    const property = fc.asyncProperty(pages, rewording, async ({ name, source }, reword) => {
      const [before, read] = [Buffer.from(source), () => readFileSync(join(root, name))];
      const match = target
        .passages(name, before)
        .map(({ text }) => text)
        .filter((_, index) => index % 2 === 0);
      if (match.length === 0) return;
      write(name, source);
      edit = (line) => tidy(reword(line));
      // A model's markup is turned down, unless the request has it too.
      const instruction = `Reword ${match.map(edit).join(" ")}`.slice(0, 2000);
      const change = await propose(changes, { instruction, documents: [name], match, agree: false });
      expect(read()).toEqual(before);
      if (change.status !== "proposed") return;
      expect((await changes.approve(change.id, change.digest)).status).toBe("applied");
      applied++;

      const after = read();
      const [was, is] = [target.passages(name, before), target.passages(name, after)];
      const approved = was.map((passage) => change.edits.some(({ start }) => start === passage.start));
      expect(is.map(({ text }) => text)).toEqual(was.map(({ text }, index) => (approved[index] ? edit(text) : text)));
      const ends = [0, ...change.edits.flatMap(({ start, end }) => [start, end]), before.length];
      const outside = ends.flatMap((at, index) => (index % 2 ? [] : before.toString("hex", at, ends[index + 1])));
      expect(after.toString("hex")).toMatch(new RegExp(`^${outside.join("(?:..)+")}$`));
      if (name.endsWith(".html")) expect(parsed(String(after)).markup).toEqual(parsed(source).markup);

      const undo = await changes.undo(change.id);
      expect((await changes.approve(undo.id, undo.digest)).status).toBe("applied");
      expect(read()).toEqual(before);
    });
    await fc.assert(property, { numRuns: WHOLE_RUNS });
    expect(applied).toBeGreaterThan(WHOLE_RUNS * 0.25);
  });
});

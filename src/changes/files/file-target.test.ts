import { chmodSync, readdirSync, readFileSync, statSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { folderWith } from "../../../test/support/cli.ts";
import { hashOf } from "../target.ts";
import { fileTarget } from "./file-target.ts";

const NEW = Buffer.from("new");

function site() {
  const names = "a.html b/c.MD d.txt e.css robots.txt .env.txt .git/f.md node_modules/g.md drafts/h.md ../outside/i.md";
  const folder = folderWith(Object.fromEntries(names.split(" ").map((name) => [`site/${name}`, "old"])));
  const root = join(folder, "site");
  symlinkSync(join(folder, "outside"), join(root, "out"));
  symlinkSync(join(folder, "outside/i.md"), join(root, "link.md"));
  return { folder, root, target: fileTarget(root, { exclude: ["drafts/"] }) };
}

describe("fileTarget", () => {
  it("lists the prose under its root", async () => {
    expect(await site().target.list()).toEqual(["a.html", "b/c.MD", "d.txt"]);
  });

  it("neither reads nor writes anything else", async () => {
    const { folder, target } = site();
    const outside = join(folder, "outside/i.md");
    const escapes = ["../outside/i.md", "b/../../outside/i.md", outside, "..\\outside\\i.md", "out/i.md", "link.md"];
    for (const name of [...escapes, ".env.txt", ".git/f.md", "drafts/h.md", "e.css", "b//c.MD", "a\0.md", ""]) {
      await expect(target.read(name), name).rejects.toMatchObject({ name: "UsageError" });
      await expect(target.replace(name, NEW, hashOf("old")), name).rejects.toMatchObject({ name: "UsageError" });
    }
    expect(readFileSync(outside, "utf8")).toBe("old");
  });

  it("replaces a file only while its hash holds, and keeps its mode", async () => {
    const { root, target } = site();
    const [path, names] = [join(root, "a.html"), readdirSync(root)];
    chmodSync(path, 0o664);
    expect(await target.replace("a.html", NEW, hashOf("other"))).toBe(false);
    expect(readFileSync(path, "utf8")).toBe("old");
    expect(await target.replace("a.html", NEW, hashOf("old"))).toBe(true);
    expect(await target.read("a.html")).toEqual(NEW);
    expect(statSync(path).mode & 0o777).toBe(0o664);
    expect(await target.replace("gone.html", NEW, hashOf("old"))).toBe(false);
    expect(await target.read("gone.html")).toBeUndefined();
    expect(readdirSync(root)).toEqual(names);
  });

  it("clears away the drafts of a writer that crashed", async () => {
    const root = folderWith({ "a.md": "old", "b.md": "old" });
    const [a, b] = ["a.md", "b.md"].map((name) => `.failloud-${hashOf(name).slice(0, 16)}-${crypto.randomUUID()}`);
    for (const draft of [a, b]) writeFileSync(join(root, draft), "ne");
    const target = fileTarget(root);
    await target.replace("a.md", NEW, hashOf("old"));
    await target.list();
    expect(readdirSync(root)).toEqual([b, "a.md", "b.md"]);
    utimesSync(join(root, b), 0, 0);
    await target.list();
    expect(readdirSync(root)).toEqual(["a.md", "b.md"]);
  });

  it("lets one of several writers win", async () => {
    const { target } = site();
    const won = await Promise.all(
      [..."01234"].map((text) => target.replace("d.txt", Buffer.from(text), hashOf("old"))),
    );
    expect(won.filter(Boolean)).toHaveLength(1);
    expect(String(await target.read("d.txt"))).toBe(String(won.indexOf(true)));
  });

  it("protects every match of a pattern, whatever its flags", () => {
    const passages = fileTarget(folderWith(), { protect: [/\d+/y] }).passages("a.txt", Buffer.from("a 1 b 2 c"));
    expect(passages.map(({ text }) => text)).toEqual(["a", "b", "c"]);
  });

  it("names what is wrong with its root, its options or a file", async () => {
    const root = folderWith({ "big.md": "a".repeat(2 ** 20 + 1) });
    expect(() => fileTarget(join(root, "none"))).toThrow(/there is no folder/);
    expect(() => fileTarget(root, { protect: ["€"] })).toThrow("options.protect[0]: It must be a RegExp");
    await expect(fileTarget(root).read("big.md")).rejects.toThrow(/larger than 1 MiB/);
  });
});

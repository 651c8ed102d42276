import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { UsageError } from "../../core/errors.ts";
import { type WalkOptions, walk } from "./walk.ts";

function tree(files: Record<string, string>) {
  const root = mkdtempSync(join(tmpdir(), "walk-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  const list = (paths = ["."], options: WalkOptions = { gitignore: true }) =>
    walk(
      paths.map((path) => join(root, path)),
      options,
    )
      .files.map((path) => relative(root, path))
      .filter((path) => !path.endsWith(".gitignore"));
  return { root, list };
}

const empty = (...paths: string[]) => Object.fromEntries(paths.map((path) => [path, ""]));

test("others' code is left out unless it is named", () => {
  const { list } = tree(empty("a.py", ".git/x", "node_modules/b.js", "vendor/c.php", "env/pyvenv.cfg", "env/d.py"));
  expect(list()).toEqual(["a.py"]);
  expect(list([".", "vendor", "env", "a.py"])).toEqual(["a.py", "vendor/c.php", "env/d.py", "env/pyvenv.cfg"]);
});

test("nested .gitignore files and negations work as in git", () => {
  const { list } = tree({
    ".gitignore": "\uFEFFgen*/\r\n*.log\r\n!keep.log\r\n/top.py\r\n",
    "sub/.gitignore": "!gen*/\n!mine.log\nlocal.py\n",
    ...empty("gen/a.py", "a.log", "A.LOG", "keep.log", "top.py", "local.py", "...", "own/.git/x", "own/b.log"),
    ...empty("sub/gen[1]/b.py", "sub/gen[1]/b.log", "sub/mine.log", "sub/top.py", "sub/local.py"),
  });
  const kept = ["...", "A.LOG", "keep.log", "local.py", "own/b.log", "sub/gen[1]/b.py", "sub/mine.log", "sub/top.py"];
  expect(list()).toEqual(kept);
  expect(list(["gen"], {})).toEqual(["gen/a.py"]);
});

test("the folders above count, up to the root of the repository", () => {
  const { list } = tree({
    ".gitignore": "*.py",
    "repo/.gitignore": "*.log\nbuild/",
    ...empty("repo/.git/x", "repo/src/a.py", "repo/src/a.log", "repo/build/x/b.py", "repo/build/x/b.log"),
  });
  expect(list(["repo/src"])).toEqual(["repo/src/a.py"]);
  expect(list(["repo/build/x", "repo/src/a.log"])).toEqual(["repo/build/x/b.py", "repo/src/a.log"]);
});

test("outside a repository they count up to the working folder", () => {
  const { root, list } = tree({
    ".gitignore": "*.py",
    "app/.gitignore": "*.log",
    ...empty("app/src/a.py", "app/src/a.log"),
  });
  const cwd = vi.spyOn(process, "cwd").mockReturnValue(join(root, "app"));
  onTestFinished(() => cwd.mockRestore());
  expect(list(["app/src"])).toEqual(["app/src/a.py"]);
});

test("links are followed once, and nothing that could hang is taken", () => {
  const { root, list } = tree(empty("app/z/a.py", "shared/b.py", "outside.py"));
  const targets = { alias: "z", up: "..", shared: "../shared", zero: "/dev/zero", self: "self", gone: "nothing" };
  for (const [name, target] of Object.entries(targets)) symlinkSync(target, join(root, "app", name));
  execFileSync("mkfifo", [join(root, "app/pipe")]);

  expect(list(["app"])).toEqual(["app/z/a.py", "app/shared/b.py"]);
  expect(walk([join(root, "app"), join(root, "app/pipe")]).unreadable).toEqual([
    { path: join(root, "app/pipe"), reason: "It cannot be read: it is neither a regular file nor a folder." },
    { path: join(root, "app/gone"), reason: "It cannot be read: no such file or directory." },
    { path: join(root, "app/self"), reason: "It cannot be read: too many symbolic links encountered." },
  ]);
});

test("`skips` is asked about what is found, not about what is named", () => {
  const { list } = tree(empty("a.py", "b.txt", "c.txt"));
  expect(list([".", "c.txt"], { skips: (path) => path.endsWith(".txt") })).toEqual(["a.py", "c.txt"]);
});

test("a path that does not exist is wrong usage", () => {
  expect(() => tree({}).list(["nothing"])).toThrow(UsageError);
});

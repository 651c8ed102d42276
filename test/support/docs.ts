import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./cli.ts";

export const readPage = (path: string) => readFileSync(join(ROOT, path), "utf8");

/** The files under docs/, from the root and with forward slashes. */
export const DOCS = readdirSync(join(ROOT, "docs"), { recursive: true, encoding: "utf8" })
  .map((name) => `docs/${name.replaceAll("\\", "/")}`)
  .filter((name) => name.includes("."));

export const PAGES = ["README.md", "CHANGELOG.md", ...DOCS.filter((name) => name.endsWith(".md"))];

export const FENCED = /^ *```[\s\S]*?^ *```/gm;

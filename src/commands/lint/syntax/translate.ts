import type { SgNode } from "@ast-grep/napi";
import { JAVASCRIPT } from "./javascript.ts";
import type { Language } from "./parse.ts";
import { PHP } from "./php.ts";
import { PYTHON } from "./python.ts";
import { Translator } from "./translator.ts";
import { type Module, moduleOf, Node, type Program } from "./tree.ts";

const GRAMMARS = { js: JAVASCRIPT, python: PYTHON, php: PHP };

/** Throws `TooDeep` for a tree that would overflow the stack. */
export function translate(program: Program, path: string, language: Language, root: SgNode): Module {
  const family = language === "python" || language === "php" ? language : "js";
  const body = new Translator(GRAMMARS[family]).one(root) ?? new Node("block");
  return moduleOf(program, path.replaceAll("\\", "/"), family, body);
}

import type { SgNode } from "@ast-grep/napi";
import { JAVASCRIPT } from "./javascript.ts";
import type { Language } from "./parse.ts";
import { PHP } from "./php.ts";
import { PYTHON } from "./python.ts";
import { Translator } from "./translator.ts";
import { type Module, moduleOf, Node, type Program } from "./tree.ts";

const TYPES_ONLY =
  /^(type_(alias_declaration|annotation|arguments|parameters)|(interface|ambient)_declaration|named_imports|export_clause)$/;
const GRAMMARS = { js: JAVASCRIPT, python: PYTHON, php: PHP };

/** Throws `TooDeep` for a tree that would overflow the stack. */
export function translate(program: Program, path: string, language: Language, root: SgNode): Module {
  const family = language === "python" || language === "php" ? language : "js";
  const body = new Translator(GRAMMARS[family]).one(root) ?? new Node("block");
  return moduleOf(program, path.replaceAll("\\", "/"), family, body);
}

/** The line of the first syntax error. The parser leaves an `ERROR` node, or an empty one for a missing token. */
export function syntaxErrorIn(root: SgNode): number | undefined {
  const suspects = root.findAll({ rule: { any: [{ kind: "ERROR" }, { regex: "^$" }] } });
  const error = suspects.find((node) => node.id() !== root.id() && !isGrammarGap(node));
  if (error) return error.range().start.line + 1;
  // A file that ends too early may be one error as a whole.
  return root.kind() === "ERROR" ? root.range().start.line + root.text().trimEnd().split("\n").length : undefined;
}

/** The grammar lags behind TypeScript, mostly in types, which no rule reads. It also wants a `!` in sql<Row>`…`. */
function isGrammarGap(error: SgNode): boolean {
  if (error.kind() === "!" || /^(type|accessor|defer)$/.test(error.text())) return true;
  return error.ancestors().some((above) => TYPES_ONLY.test(above.kind() as string));
}

import type { SgNode } from "@ast-grep/napi";
import { type Language, parse } from "./parse.ts";

const TYPES_ONLY =
  /^(type_(alias_declaration|annotation|arguments|parameters)|(interface|ambient)_declaration|named_imports|export_clause)$/;

function blank(text: string): string {
  return text.replace(/./g, " ");
}

/** Valid JavaScript and TypeScript that derails the grammar, each with a stand-in that keeps every position. */
const STAND_INS: [RegExp, (found: string) => string][] = [
  // The grammar takes a module's type, as in `f<typeof import("a")>()`, for a call.
  [/\bimport\(\s*["'][^"'\n]*["'],?\s*\)/g, (found) => `_${blank(found.slice(1))}`],
  // In JSX it takes `&` for the start of an entity. `|` is text there, and may stand wherever `&` may in code.
  [/(?<!&)&(?!&)/g, () => "|"],
  [/(?<=\bfor \()using(?= \w+ of\b)/g, () => "const"],
  [/(?<=\bfrom ["'][^"'\n]*["']) with \{[^}]*\}/g, blank],
  // Last, since in code this one changes the meaning.
  [/&&/g, () => "||"],
];

/** The tree of a file, or the line of its first syntax error. */
export async function parseWhole(language: Language, text: string): Promise<SgNode | number> {
  let root = await parse(language, text);
  let line = syntaxErrorIn(root);
  let mended = text;
  for (const [gap, standIn] of language === "python" || language === "php" ? [] : STAND_INS) {
    if (line === undefined) break;
    if (mended.search(gap) < 0) continue;
    mended = mended.replace(gap, standIn);
    root = await parse(language, mended);
    line = syntaxErrorIn(root);
  }
  return line ?? root;
}

/** The line of the first syntax error. The parser leaves an `ERROR` node, or an empty one for a missing token. */
function syntaxErrorIn(root: SgNode): number | undefined {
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

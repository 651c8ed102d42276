import type { NapiConfig, SgNode } from "@ast-grep/napi";
import { type Language, parse } from "./syntax/parse.ts";

const HOLE = /\$\$\$(?:[A-Z_][A-Z\d_]*)?|\$[A-Z_][A-Z\d_]*/g;
const SUPERGLOBAL = /\$(_(?:GET|POST|REQUEST|SERVER|COOKIE|SESSION|FILES|ENV)|GLOBALS)\b/g;
const PLAIN_STRING = /(["'])([^"'\\\n]*)\1/g;
const MOST_SAMPLES = 1000;

/**
 * What to search `language` with, or nothing if `pattern` is not one expression or statement of it. ast-grep accepts
 * broken patterns and then matches nothing, so a pattern has to prove itself on code made by filling in its holes.
 */
export async function compilePattern(pattern: string, language: Language): Promise<NapiConfig | undefined> {
  const code = pattern.trim().replace(/^<\?php\s+/, "");
  const whole = (text: string): string => (language === "php" ? `<?php ${text}${/[;}]$/.test(text) ? "" : ";"}` : text);
  let tries = 0;
  for (const filled of samplesOf(code, language)) {
    if (++tries > MOST_SAMPLES) break;
    const sample = await parse(language, whole(filled));
    const node = onlyNodeIn(sample, code.endsWith(";"));
    if (!node) continue;
    const matcher = language === "php" ? phpMatcher(whole(code), String(node.kind())) : plainMatcher(code);
    if (finds(sample, matcher)) return matcher;
  }
  return undefined;
}

function plainMatcher(code: string): NapiConfig {
  return { rule: { any: withEitherQuotes(code).map((pattern) => ({ pattern })) } };
}

/** Without its tag PHP is just text. And `$_GET` looks like a hole, so it becomes one that only `$_GET` fits. */
function phpMatcher(code: string, selector: string): NapiConfig {
  const names = Array.from(code.matchAll(SUPERGLOBAL), ([, name]) => name);
  const contexts = withEitherQuotes(code.replace(SUPERGLOBAL, "$$PHP_$1"));
  return {
    rule: { any: contexts.map((context) => ({ pattern: { context, selector } })) },
    constraints: Object.fromEntries(names.map((name) => [`PHP_${name}`, { regex: `^\\$${name}$` }])),
  };
}

function withEitherQuotes(code: string): string[] {
  return [...new Set([code, code.replace(PLAIN_STRING, '"$2"'), code.replace(PLAIN_STRING, "'$2'")])];
}

/** `code` with its holes filled in every way, the likeliest first. */
function* samplesOf(code: string, language: Language): Generator<string> {
  const isLiteral = (hole: string): boolean => language === "php" && hole.replace(SUPERGLOBAL, "") === "";
  const holes = [...new Set(code.match(HOLE))].filter((hole) => !isLiteral(hole));
  function* fillings(from: number, chosen: Record<string, string>): Generator<string> {
    const hole = holes[from];
    if (hole === undefined) return yield code.replace(HOLE, (each) => chosen[each] ?? each);
    const choices = hole.startsWith("$$$") ? ["", "x", "x;"] : ["x", "$x", '"x"'];
    for (const choice of choices) yield* fillings(from + 1, { ...chosen, [hole]: choice });
  }
  yield* fillings(0, {});
}

function onlyNodeIn(root: SgNode, isStatement: boolean): SgNode | undefined {
  const [only, ...others] = root.children().filter((node) => node.kind() !== "php_tag");
  if (!only || others.length > 0 || only.kind() === "comment" || isBroken(only)) return undefined;
  return only.kind() === "expression_statement" && !isStatement ? only.children()[0] : only;
}

/** A leaf without text is one that the parser missed and made up. */
function isBroken(node: SgNode): boolean {
  return node.kind() === "ERROR" || (node.isLeaf() ? node.text() === "" : node.children().some(isBroken));
}

function finds(root: SgNode, matcher: NapiConfig): boolean {
  try {
    return root.find(matcher) !== null;
  } catch {
    // ast-grep refuses a few kinds of broken pattern itself.
    return false;
  }
}

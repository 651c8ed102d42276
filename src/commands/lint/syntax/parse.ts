import { extname } from "node:path";
import type { SgNode } from "@ast-grep/napi";
import { messageOf, UsageError } from "../../../core/index.ts";
import type { Span } from "../rule.ts";

/** The names are ast-grep's. */
export type Language = "TypeScript" | "Tsx" | "JavaScript" | "python" | "php";

const LANGUAGES: Record<string, Language> = {
  ".ts": "TypeScript",
  ".mts": "TypeScript",
  ".cts": "TypeScript",
  ".tsx": "Tsx",
  ".js": "JavaScript",
  ".mjs": "JavaScript",
  ".cjs": "JavaScript",
  ".jsx": "JavaScript",
  ".py": "python",
  ".php": "php",
};

/** JSON is read too, for its tool definitions. */
export function languageOf(path: string): Language | "json" | undefined {
  const extension = extname(path).toLowerCase();
  return extension === ".json" ? "json" : LANGUAGES[extension];
}

type AstGrep = typeof import("@ast-grep/napi");

let loading: Promise<AstGrep> | undefined;

/** Parses on another thread, so several files can be parsed at once. */
export async function parse(language: Language, text: string): Promise<SgNode> {
  loading ??= load();
  return (await (await loading).parseAsync(language, text)).root();
}

export function spanOf(node: SgNode): Span {
  const { start, end } = node.range();
  return {
    start: { line: start.line + 1, column: start.column + 1 },
    end: { line: end.line + 1, column: end.column + 1 },
  };
}

async function load(): Promise<AstGrep> {
  try {
    const [astGrep, python, php] = await Promise.all([
      import("@ast-grep/napi"),
      import("@ast-grep/lang-python"),
      import("@ast-grep/lang-php"),
    ]);
    // Only the first registration has any effect.
    astGrep.registerDynamicLanguage({ python: python.default, php: php.default });
    return astGrep;
  } catch (error) {
    throw new UsageError(
      `lint could not load its parsers (${messageOf(error).split("\n")[0]}). ` +
        "Install them: npm install @ast-grep/napi @ast-grep/lang-python @ast-grep/lang-php",
    );
  }
}

import type { JsonObject } from "./json.ts";

const MAX_LENGTH = 300_000;
const MAX_DEPTH = 24;
const OPENING = /^(?:[[(]?\{\s*'|\[?[A-Z]\w{1,40}\(\w{1,40}=|(?:meta|content)=(?:None|\[))/;
const TOKEN = /[\s,]*(?:b?('[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*")|([\w.+-]+[(=]?|[[\]{}():]|$))/y;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r" };
const CONSTANTS = new Map<string, unknown>([
  ["None", null],
  ["True", true],
  ["False", false],
]);
const CLOSERS = new Set(["", ")", "]", "}"]);

/** Reads what `str()` makes of a dict, a list or a Pydantic model. `undefined` when the text is something else. */
export function parsePythonRepr(text: string): unknown {
  const tokens = text.length <= MAX_LENGTH && OPENING.test(text) ? tokenise(text) : undefined;
  return tokens && parseTokens(tokens);
}

function parseTokens(tokens: string[]): unknown {
  let at = 0;

  function value(depth: number): unknown {
    const token = tokens[at++] ?? "";
    if (/^['"]/.test(token)) return unquote(token);
    if (depth < MAX_DEPTH && /[[{(]$/.test(token)) return group(depth + 1, token === "{");
    if (CONSTANTS.has(token)) return CONSTANTS.get(token);
    return Number.isNaN(Number(token)) ? token : Number(token);
  }

  function group(depth: number, isDict: boolean): JsonObject | unknown[] {
    const fields: [string, unknown][] = [];
    const items: unknown[] = [];
    for (let token = tokens[at] ?? ""; !CLOSERS.has(token); token = tokens[at] ?? "") {
      const keyed = tokens[at + 1] === ":";
      if (keyed || token.endsWith("=")) {
        at += keyed ? 2 : 1;
        fields.push([keyed ? unquote(token) : token.slice(0, -1), value(depth)]);
      } else items.push(value(depth));
    }
    at++;
    return isDict || fields.length > 0 ? Object.fromEntries(fields) : items;
  }

  return tokens[0]?.endsWith("=") ? group(0, true) : value(0);
}

function tokenise(text: string): string[] | undefined {
  const tokens: string[] = [];
  TOKEN.lastIndex = 0;
  for (let match = TOKEN.exec(text); match; match = TOKEN.exec(text)) {
    const token = match[1] ?? match[2];
    if (!token) return tokens;
    tokens.push(token);
  }
  return undefined;
}

function unquote(token: string): string {
  return token.slice(1, -1).replace(/\\(.)/g, (_, letter: string) => ESCAPES[letter] ?? letter);
}

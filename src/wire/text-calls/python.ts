import { matchesOf } from "../../core/index.ts";
import { parseLiteral } from "./protocol.ts";

// As much Python as it takes to see which functions a block of code calls, and with what.

export interface PythonCall {
  name: string;
  args: Argument[];
  /** Where it is in the code. */
  start: number;
  end: number;
}

interface Argument {
  keyword?: string;
  /** What the code shows of it. A part that is computed is "…". */
  value: unknown;
  isText: boolean;
  end: number;
}

interface Token {
  text: string;
  start: number;
  end: number;
  /** What a string holds between its quotes. */
  content?: string;
}

type Variables = Map<string, Pick<Argument, "value" | "isText">>;

// A string that is never closed runs to the end of its line or of the code, so nothing is read twice.
const TOKEN =
  /#.*|\b[rRbBfFuU]{1,2}(?=["'])|("""|''')((?:[^\\]|\\[\s\S])*?)(?:\1|\\?$)|(["'])((?:(?!\3)[^\\\n]|\\[\s\S])*)\3?|[\w.]+|[=!<>+]=|[^ \t\r\\]/g;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", "\n": "" };
const CONSTANTS: Record<string, string> = { None: "null", True: "true", False: "false" };
const LONGEST_CODE = 200_000;
const MOST_CALLS = 100;

/** The calls of the functions that `isWanted` names, in the order in which they are written. */
export function callsIn(code: string, isWanted: (name: string) => boolean): PythonCall[] {
  const tokens = tokensOf(code.slice(0, LONGEST_CODE));
  const variables: Variables = new Map();
  const calls: PythonCall[] = [];
  let depth = 0;
  for (const [at, { text, start, end, content }] of tokens.entries()) {
    if (calls.length >= MOST_CALLS) break;
    const [before = "\n", next] = [tokens[at - 1]?.text, tokens[at + 1]?.text];
    depth = Math.max(0, depth + nesting(text));
    if (content !== undefined && /^r?f/i.test(text)) {
      const inner = Array.from(matchesOf(content, /\{([^{}]*\([^{}]*)\}/g), ([, part = ""]) => callsIn(part, isWanted));
      for (const call of inner.flat()) calls.push({ ...call, start, end });
    } else if (depth === 0 && before === "\n" && (next === "=" || next === "+=")) {
      const given = shownValue(code, expressionAt(tokens, at + 2, "\n"), variables);
      const earlier = next === "+=" ? variables.get(text) : undefined;
      const joined = earlier?.isText && {
        isText: true,
        value: `${earlier.value}${given.value}`.slice(0, LONGEST_CODE),
      };
      variables.set(text, joined || given);
    } else if (next === "(" && before !== "def" && isWanted(text)) {
      const args: Argument[] = [];
      let from = at + 2;
      for (let isOpen = true; isOpen; from++) {
        const all = expressionAt(tokens, from, ",");
        from += all.length;
        isOpen = tokens[from]?.text === ",";
        const own = all.filter((token) => token.text !== "\n");
        const keyword = own[1]?.text === "=" ? own.splice(0, 2)[0]?.text : undefined;
        const last = own.at(-1);
        if (last) args.push({ keyword, ...shownValue(code, own, variables), end: last.end });
      }
      calls.push({ name: text, args, start, end: tokens[from - 1]?.end ?? code.length });
    }
  }
  return calls;
}

function tokensOf(code: string): Token[] {
  const tokens: Token[] = [];
  for (const match of matchesOf(code, TOKEN)) {
    const [text, , long, , short] = match;
    const content = long ?? short;
    const last = tokens.at(-1);
    const hasPrefix = content !== undefined && last?.end === match.index && /^[rbfu]{1,2}$/i.test(last.text);
    const prefix = hasPrefix ? (tokens.pop()?.text ?? "") : "";
    const end = match.index + text.length;
    if (!text.startsWith("#")) tokens.push({ text: prefix + text, start: match.index - prefix.length, end, content });
  }
  return tokens;
}

function nesting(token: string): number {
  return "([{".includes(token) ? 1 : ")]}".includes(token) ? -1 : 0;
}

/** The tokens up to `separator`, or to the bracket that closes around them. */
function expressionAt(tokens: Token[], from: number, separator: string): Token[] {
  let to = from;
  for (let depth = 0; to < tokens.length; to++) {
    const text = tokens[to]?.text ?? "";
    depth += nesting(text);
    if (depth < 0 || (depth === 0 && text === separator)) break;
  }
  return tokens.slice(from, to);
}

function shownValue(code: string, tokens: Token[], variables: Variables): Pick<Argument, "value" | "isText"> {
  const own = tokens.filter(({ text }) => !"()\n".includes(text));
  const [first] = own;
  const known = own.length === 1 ? variables.get(first?.text ?? "") : undefined;
  if (known) return known;
  let room = LONGEST_CODE;
  const shown = (name: string): string => {
    const { value } = variables.get(name) ?? {};
    const text = typeof value === "string" || typeof value === "number" ? String(value) : "…";
    room -= text.length;
    return room > 0 ? text : "…";
  };
  // Each of these could make something other than a string of one.
  const isChanged = own.some(({ text }) => /^(?:if|in|[=!<>]=|\.(?!format$|join$|strip$)\w+)$/.test(text));
  if (
    !isChanged &&
    (first?.content !== undefined || (variables.get(first?.text ?? "")?.isText && own[1]?.text === "+"))
  ) {
    const parts = own.map(({ text, content }, at) => {
      if (content === undefined) return variables.has(text) || /^\d/.test(text) ? shownIn(text, shown) : "";
      if (own[at - 1]?.text === "[") return "…";
      const plain = /^f?r/i.test(text) ? content : unescaped(content);
      return /^r?f/i.test(text) ? plain.replace(/\{([^{}:!]*)(?:[:!][^{}]*)?\}/g, (_, name) => shown(name)) : plain;
    });
    return { value: parts.join(""), isText: true };
  }
  const source = code.slice(tokens[0]?.start ?? 0, tokens.at(-1)?.end ?? 0);
  const json = tokens.map(({ text, content }) =>
    content === undefined
      ? Object.hasOwn(CONSTANTS, text)
        ? CONSTANTS[text]
        : text
      : JSON.stringify(unescaped(content)),
  );
  const literal = tokens.length < 2000 ? parseLiteral(json.join("").replace(/,\n*(?=[\]}])/g, "")) : undefined;
  return { value: literal !== undefined ? literal : /^[[{]/.test(source) ? source : "…", isText: false };
}

function shownIn(token: string, shown: (name: string) => string): string {
  return /^\d/.test(token) ? ` ${token} ` : shown(token);
}

function unescaped(content: string): string {
  return content.replace(/\\(u[\da-fA-F]{4}|[\s\S])/g, (_, code: string) =>
    code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code),
  );
}

/** A JSON value as Python source. */
export function pythonLiteral(value: unknown): string {
  const names = Object.fromEntries(Object.entries(CONSTANTS).map(([python, json]) => [json, python]));
  return JSON.stringify(value).replace(/"[^"\\]*(?:\\.[^"\\]*)*"|null|true|false/g, (token) => names[token] ?? token);
}

import type { Source } from "./source.ts";

/** `NAME=`, `name:`, `"name" =>`, `env["NAME"] =`, `name: str =`, but no scheme, comparison or `${NAME:-default}`. */
const ASSIGNED =
  /(?<![\w.-]|\$\{)\.?(?:\w+\.){0,3}([A-Za-z_][\w-]{0,63})["']?\]?(?:: *[\w.&'[\]| ]{1,40}?)? *(?::=|=>|=(?!=)|:(?![/:\d]))/g;
const DECLARED =
  /\b(?:define|setdefault|putenv|[sS]etenv|setProperty)\( *["'](\w+)["']|^\s*(?:ENV|ARG|#define|setenv|set +-\w+) +(\w+) /;
const KEYWORD = /^(?:const|let|var|return|else|try|default|case|lambda|https?|Environment|environment|Exec\w+)$/;
const CONTINUES = /[(,=+[|?]\s*$|\bor\s*$/;
/** Prose, such as a description in a JSON file that quotes the address as an example. */
const PROSE = /\\n|(?:\b[a-z]+,? ){3}/i;
const LONGEST_STATEMENT = 4;
const MOST_CONTEXT = 400;

/** The names under which the value at `column` of a line is kept. */
export function namesGiven({ kind }: Source, lines: string[], line: number, column: number): string[] {
  const before = (lines[line] ?? "").slice(Math.max(0, column - MOST_CONTEXT), column);
  const names = assignedIn(before);
  // Kubernetes gives a variable's name and value a line each.
  const paired = /^\s*value:/.test(before) && /\bname: *["']?(\w+)/.exec(lines[line - 1] ?? "")?.[1];
  if (paired) return [paired];
  if (kind === "config" && PROSE.test(before)) return [];
  if (kind !== "code") return names.slice(-1);
  for (let above = line - 1; names.length === 0 && line - above <= LONGEST_STATEMENT; above--) {
    const text = lines[above] ?? "";
    if (!CONTINUES.test(text.slice(-MOST_CONTEXT))) break;
    names.push(...assignedIn(text.slice(-MOST_CONTEXT)));
  }
  return names;
}

function assignedIn(text: string): string[] {
  const declared = DECLARED.exec(text)?.slice(1).find(Boolean);
  const assigned = [...text.matchAll(ASSIGNED)].map(([, name = ""]) => name);
  return [...(declared ? [declared] : []), ...assigned].filter((name) => !KEYWORD.test(name));
}

/** A name as a whole word. Names hold nothing that is special in a pattern. */
function word(name: string): string {
  return `(?<![\\w-])${name}(?!\\w)`;
}

/** The offset at which a line reads `name`, as opposed to giving it a value, or -1. */
export function useOf(name: string, text: string, ignoreCase = false): number {
  if (ignoreCase) return text.search(new RegExp(word(name), "i"));
  if (!text.includes(name)) return -1;
  return text.search(new RegExp(`\\$\\{?${name}(?!\\w)|${word(name)}(?!["']?\\]? *(?:=(?!=)|:= |: *["'\\w$]))`));
}

/** Whether a file gives `name` a plain value of its own. */
export function setsItself(name: string, { kind, text }: Source): boolean {
  const value = kind === "code" ? `["'\`](?:https?://[\\w.-]+(?::\\d+)?["'\`/]|[\\w.-]+["'\`])|\\d+\\b` : `["']?\\w`;
  const declaration = "(?:[a-z]+ ){0,4}(?:String )?\\$?";
  return new RegExp(`^[ \\t]*${declaration}${name}(?:: *\\w+)? *= *(?:${value})`, "m").test(text);
}

/** In capitals, as environment variables and global constants are. */
export function isGlobalName(name: string): boolean {
  return /^[A-Z][A-Z\d_]+$/.test(name);
}

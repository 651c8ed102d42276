import { extname, resolve } from "node:path";

export type SourceKind = "code" | "shell" | "env" | "unit" | "compose" | "crontab" | "config" | "document";

export interface Source {
  /** As given or found. */
  id: string;
  /** Absolute. */
  path: string;
  kind: SourceKind;
  /** Without comments. A continued line is joined to its first, and the numbering is kept. */
  text: string;
}

/** Places in files count lines from 0. */
export interface Place {
  source: Source;
  line: number;
}

/** The first that matches a path decides. */
const KINDS: [SourceKind, RegExp][] = [
  ["document", /\.(?:mdx?|rst|adoc|txt)$/i],
  [
    "code",
    /\.(?:[cm]?[jt]sx?|vue|svelte|html?|i?pyn?b?|php|rb|go|rs|java|kts?|scala|groovy|cs|fs|swift|dart|c|cc|cpp|h|hpp|exs?|erl|clj|hs|lua|pl|pm|r|jl|zig)$/i,
  ],
  ["unit", /\.service$|\.service\.d\/[^/]+\.conf$|\.container$/],
  ["compose", /(?:^|[/-])compose(?:[.-][\w.-]+)?\.ya?ml$/],
  [
    "shell",
    /\.(?:sh|bash|zsh|ksh|fish|ps1|bat|cmd)$|\/(?:\.(?:bash|zsh)rc|\.(?:bash_|z)?profile|\.zshenv|Makefile|Procfile)$/,
  ],
  ["shell", /\/(?:Docker|Container)file(?:\.[\w-]+)?$/],
  ["crontab", /crontab[^/]*$|\.cron$|\/(?:cron\.d|crontabs|spool\/cron)\/[^/]+$/],
  ["env", /\/\.env[^/]*$|\.env$|\/environment$|\/(?:default|sysconfig|environment\.d)\/[^/]+$/],
];

/** Data, logs and media cannot call a server, and are too large to search. */
const DATA_FILE =
  /\.(?:log(?:\.\d+)?|jsonl|ndjson|har|[ct]sv|lock|map|db(?:-wal|-shm)?|sqlite3?|parquet|gguf|safetensors|onnx|pt|bin|png|jpe?g|gif|webp|svg|ico|pdf|mp[34]|woff2?|zip|t?gz|xz|zst|tar|jar|so|node|wasm)$|-lock\.(?:json|yaml)$|_history$/i;

const SLASH_COMMENTS =
  /^\.(?:[cm]?[jt]sx?|vue|svelte|go|rs|java|kts?|scala|groovy|cs|swift|dart|c|cc|cpp|h|hpp|jsonc?)$/;

export function isDataFile(path: string): boolean {
  return DATA_FILE.test(path);
}

export function sourceOf(id: string, content: string, kind = kindOf(resolve(id), content)): Source {
  const lines = (id.endsWith(".py") ? withoutDocstrings(content) : content).split(/\r\n|\r|\n/);
  const text = kind === "document" ? lines : joined(withoutComments(lines, extname(id)));
  return { id, path: resolve(id), kind, text: text.join("\n") };
}

/** Whether it starts programs, and hands its variables to them. */
export function isLauncher({ kind }: Source): boolean {
  return kind === "shell" || kind === "unit" || kind === "compose" || kind === "crontab";
}

function kindOf(path: string, content: string): SourceKind {
  const known = KINDS.find(([, pattern]) => pattern.test(path.replaceAll("\\", "/")))?.[0];
  if (known) return known;
  if (content.startsWith("#!")) return /^.*\b(?:ba|z|da|k)?sh\b/.test(content) ? "shell" : "code";
  if (/^(?:@(?:reboot|hourly|daily|weekly)|(?:[\d*][\d*,/-]*[ \t]+){4}[\w*,/-]+)[ \t]+[a-z/]/im.test(content)) {
    return "crontab";
  }
  return extname(path) === "" && /^(?:export )?[A-Z_]+=/m.test(content) ? "env" : "config";
}

function withoutDocstrings(python: string): string {
  return python.replace(
    /((?:^|:[ \t]*[\r\n])\s*)r?("""|''')[\s\S]*?\2/g,
    (docstring, lead: string) => lead + docstring.slice(lead.length).replace(/[^\r\n]+/g, ""),
  );
}

function withoutComments(lines: string[], extension: string): string[] {
  const slashes = /^\s*(?:\/\/|\/\*|\*(?: |\/|$)).*|(?<=\s)\/\/ .*/s;
  const hashes = /^\s*[#;].*|(?<=\s)# .*/s;
  const patterns = extension === ".php" ? [slashes, hashes] : [SLASH_COMMENTS.test(extension) ? slashes : hashes];
  return lines.map((line) => patterns.reduce((rest, pattern) => rest.replace(pattern, ""), line));
}

function joined(lines: string[]): string[] {
  for (let index = lines.length - 2; index >= 0; index--) {
    const line = lines[index] ?? "";
    if (line.endsWith("\\")) lines.splice(index, 2, `${line.slice(0, -1)} ${lines[index + 1]}`, "");
  }
  return lines;
}

import type { ToolCall } from "../../core/exchange.ts";
import { asObject, asString, type JsonObject, parseJson } from "../../core/json.ts";
import { setOf, wordsOf } from "./patterns.ts";

/** What a tool is for, which decides what it may return while it works well. */
export type Role =
  /** Runs commands or code, or greps: it may print anything, or nothing. */
  | "shell"
  /** Shows code or logs, which are full of errors. */
  | "source"
  /** Shows a log file or a test fixture, where an error is the very thing that was asked for. */
  | "sample"
  /** Shows some other local file. */
  | "file"
  /** Drives a browser, so a login form or a cookie dialog is a step on its way. */
  | "browser"
  | "write"
  | "search"
  /** Runs SQL, and may print nothing for no rows. */
  | "sql"
  /** Says whether a link or a host works. */
  | "checker"
  /** Reads web pages. */
  | "web"
  | "read"
  /** Has a name of its own, such as `radar`, that does not say what it does. */
  | "other"
  /** No name, or one that says nothing. */
  | "unknown";

const SHELL =
  setOf(`bash sh zsh shell powershell pwsh cmd terminal console tmux ssh repl interpreter python python3 ipython
  jupyter pytest jest vitest npm cargo gradle git kubectl sandbox subprocess lint linter typecheck compile diagnostics
  grep rg ripgrep glob ls stdin`);
const RUN = setOf("run exec execute eval evaluate start interact");
const RUNNABLE = setOf(
  "command commands code script cell test tests process program js javascript node build notebook",
);
const LOCAL = setOf("file files dir directory folder code codebase");
const LOGS = setOf("log logs logfile errors exceptions traceback stacktrace diff");
const BROWSER = setOf("browser playwright puppeteer selenium computer navigate click snapshot");
const WEB = setOf("url web webpage website html scrape crawl browse");
const SEARCH = setOf("search find query retrieve retriever list grep");
const CHECK = setOf("check checker validate verify test probe ping");
const REACHABLE = setOf("link links url urls site website endpoint host");
const READ = setOf(
  "get fetch read open view show cat scrape crawl download browse visit extract describe check lookup",
);
const WRITE =
  setOf(`write create add insert append put post patch update upsert edit modify change replace set save store
  delete remove drop clear reset cancel send notify reply forward publish submit upload move rename copy mkdir apply
  commit push merge close stop kill restart start enable disable toggle turn mark assign archive approve reject book
  schedule register subscribe unsubscribe invite transfer pay refund revoke grant lock unlock star follow trigger deploy
  play pause press type fill scroll log record remember think todo wait sleep finish done complete handoff emit exit`);
const GENERIC = setOf(
  "tool tools function call use run exec execute invoke action mcp unknown result api http request",
);

const SOURCE_FILE =
  /\.(?:[cm]?[jt]sx?|py|rb|php|go|rs|java|kt|swift|c|cc|cpp|h|cs|sh|html?|vue|svelte|erb|twig|snap|typed|gitkeep)$/i;
const LOG_FILE = /\.(?:log|out|err)(?:\.\d)?$/i;
const JSON_FILE = /\.(?:jsonl?|ndjson|har)$/i;
const FIXTURE = /(?<![a-z])(?:fixture|mock|stub|test(?:data)?|spec|example|sample|error)s?(?![a-z])/i;
const EDITOR_COMMAND = /^(?:view|create|str_replace|insert|undo_edit|delete|rename)$/;

/** `gaveJson` tells a JSON file's content from a message about the file. */
export function roleOf(tool: string | undefined, call: ToolCall | undefined, gaveJson: boolean): Role {
  const args = argumentsOf(call);
  // A dispatcher such as `execute-tool` carries the real name in its arguments.
  const name = asString(args.tool_name ?? args.toolName) ?? tool ?? call?.name ?? "";
  const words = wordsOf(name.slice(name.lastIndexOf("/") + 1));
  const has = (set: ReadonlySet<string>): boolean => words.some((word) => set.has(word));
  const verb = words.find((word) => READ.has(word) || SEARCH.has(word) || WRITE.has(word)) ?? "";
  const path = asString(args.path ?? args.file_path ?? args.filePath ?? args.filename ?? args.target_file ?? args.file);
  const remote = "url" in args || /^https?:/.test(path ?? "");

  if (runsCode(args) || (has(RUN) && has(RUNNABLE)) || /^(?:\w+\.)?(?:exec|execute|run)$/i.test(name)) return "shell";
  if (has(SHELL) && !remote && !(SEARCH.has(verb) && words.length > 2)) return "shell";
  if ((SEARCH.has(verb) && has(LOCAL)) || (words.includes("output") && has(RUNNABLE))) return "shell";
  if (has(BROWSER)) return "browser";
  if (WRITE.has(verb) || /^(?:post|put|patch|delete)$/i.test(asString(args.method) ?? "")) return "write";
  if (EDITOR_COMMAND.test(asString(args.command) ?? "") && args.command !== "view") return "write";
  const file = remote ? "" : (path?.slice(-200) ?? "");
  const isJsonFile = gaveJson && JSON_FILE.test(file);
  if (LOG_FILE.test(file) || (isJsonFile && FIXTURE.test(file))) return "sample";
  if (has(LOGS) || isJsonFile || SOURCE_FILE.test(file)) return "source";
  if (has(CHECK) && has(REACHABLE)) return "checker";
  if (words.includes("sql") || "sql" in args || /^\s*select\s/i.test(asString(args.query) ?? "")) return "sql";
  if (SEARCH.has(verb)) return "search";
  if (!remote && (has(LOCAL) || /^[^?]*\.\w{1,5}$/.test(file))) return "file";
  if (remote || has(WEB) || name === "fetch") return "web";
  if (READ.has(verb)) return "read";
  return words.some((word) => !GENERIC.has(word)) ? "other" : "unknown";
}

function argumentsOf(call: ToolCall | undefined): JsonObject {
  return asObject(call && parseJson(call.arguments));
}

function runsCode(args: JsonObject): boolean {
  const command = args.command ?? args.cmd ?? args.commands ?? args.script;
  if (command !== undefined) return !EDITOR_COMMAND.test(asString(command) ?? "");
  // `code` is as often that of an airport or a product.
  return /[\n(=]/.test(asString(args.code) ?? "");
}

import { asArray, asObject, asString, isObject, type JsonObject, parseJson, type ToolCall } from "../../core/index.ts";
import { setOf, wordsOf } from "../results/patterns.ts";
import { ACTIONS, type Action, LOOK } from "./actions.ts";
import { callInScript } from "./script.ts";
import { termsOf } from "./terms.ts";

export const TOOL_KINDS = ["read", "search", "web", "file", "check", "write", "shell", "browser", "note"] as const;

/**
 * A `file` may hold anything, and a `shell` print anything. A `check` reports the trouble of what it checked, and a
 * `browser` meets login forms on its way. A `note` brings nothing from outside: a clock, a sum, a to-do list or a hand-off.
 */
export type ToolKind = (typeof TOOL_KINDS)[number];

/** What one call is for. */
export interface Purpose {
  /** Of the tool itself, where a dispatcher such as `execute-tool` carries that in its arguments. */
  name: string;
  args: JsonObject;
  /** `other` has a name, such as `radar`, that does not say what it does. `unknown` has none worth the word. */
  kind: ToolKind | "sql" | "other" | "unknown";
  /** The local file that it names. */
  path?: string;
  command?: string;
  /** Set when the arguments are not known, and only this was kept of them. */
  outline?: OutlinedCall["outline"];
}

export interface OutlinedCall extends ToolCall {
  outline?: { kind: Purpose["kind"]; waits?: boolean };
}

const SHELL = setOf(`bash sh zsh powershell pwsh tmux ssh repl ipython jupyter pytest vitest npm gradle git kubectl
  subprocess lint linter typecheck grep rg ripgrep glob ls stdin`);
/** These name other things too, so the rest of the name must agree. */
const SHELL_TOO = setOf("shell cmd terminal console interpreter python python3 jest cargo sandbox compile diagnostics");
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
const REACHABLE = setOf("link links url urls site website endpoint host service server health");
const READ = setOf(
  "get fetch read open view show cat scrape crawl download browse visit extract describe check lookup",
);
const WRITE = setOf(`write create add insert append put post patch update upsert edit modify change replace set save
  store delete remove drop clear reset cancel send notify reply respond react say speak forward publish submit upload
  share move rename copy mkdir apply commit push merge close stop kill restart start enable disable toggle turn mark
  assign archive approve reject book reserve schedule register subscribe unsubscribe invite transfer pay charge refund
  revoke grant lock unlock star follow trigger deploy play pause press type fill scroll log record remember finish done
  complete emit end exit`);
const WAIT = setOf("wait sleep delay poll yield");
const GENERIC = setOf(
  "tool tools function call use run exec execute invoke action mcp unknown result api http request",
);
const VAGUE = termsOf("details info information data current latest user tool web url page mcp all");
/** These can do anything, as a shell can. */
const GENERAL = /\b(?:exec\w*|run|request|api|http|call|invoke|tool|(?:sub ?)?agent|task|delegate|workflow|action)\b/;
const CLOCK =
  /^(?:get )?(?:the )?(?:(?:current|system|local|today ?s?) )?(?:time|date|day|date ?time|clock|now|today)$/;
const NOTE =
  /\b(?:\w*think\w*|thought|reasoning|todo\w*|scratchpad|sleep|hand ?off|(?:update|exit) plan|transfer to)\b|^(?:wait|calculat(?:e|or))$/;
const PATCHED = /\*\*\* (?:Add|Update) File: ([^\n\\]+)/;
const EDITOR_COMMAND = /^(?:view|create|str_replace|insert|undo_edit|delete|rename)$/;

export function purposeOf(tool: string | undefined, call?: OutlinedCall, declared?: ToolKind): Purpose {
  const script = call?.freeForm ? callInScript(call.arguments) : undefined;
  const given = script?.args ?? asObject(call && parseJson(call.arguments));
  const inner = asString(given.tool_name ?? given.toolName);
  const name = inner ?? script?.name ?? tool ?? call?.name ?? "";
  const args = (inner && Object.values(given).find(isObject)) || given;
  const named = asString(
    args.path ??
      args.file_path ??
      args.filePath ??
      args.filename ??
      args.target_file ??
      args.file ??
      asObject(asArray(args.files)[0]).path ??
      PATCHED.exec(call?.arguments.slice(0, 500) ?? "")?.[1],
  );
  const isRemote = "url" in args || /^https?:/.test(named ?? "");
  const known = { name, args, path: isRemote ? undefined : named?.slice(-200), command: commandIn(args) };
  if (call?.outline) return { ...known, kind: declared ?? call.outline.kind, outline: call.outline };
  return { ...known, kind: declared ?? guessKind(known, isRemote) };
}

function guessKind({ name, args, path = "", command }: Omit<Purpose, "kind">, isRemote: boolean): Purpose["kind"] {
  const words = nameWords(name);
  const spaced = words.join(" ");
  const has = (set: ReadonlySet<string>): boolean => words.some((word) => set.has(word));
  const verb = words.find((word) => READ.has(word) || SEARCH.has(word) || WRITE.has(word)) ?? "";
  const isAllShell = words.every((word) => [SHELL_TOO, RUN, RUNNABLE, GENERIC, READ].some((set) => set.has(word)));
  const sql = asString(args.sql ?? args.query)?.slice(0, 100) ?? "";

  if (command !== undefined || (has(RUN) && has(RUNNABLE)) || /^(?:exec|execute|run)$/.test(spaced)) return "shell";
  if (has(SHELL) && !isRemote && !(SEARCH.has(verb) && words.length > 2)) return "shell";
  if ((has(SHELL_TOO) && isAllShell) || (SEARCH.has(verb) && has(LOCAL))) return "shell";
  if (words.includes("output") && has(RUNNABLE)) return "shell";
  if (has(BROWSER)) return "browser";
  if (CLOCK.test(spaced) || NOTE.test(spaced)) return "note";
  if (WRITE.has(verb) || (has(WRITE) && /\b(?:and|or)\b/.test(spaced)) || /^check (?:in|out)\b/.test(spaced))
    return "write";
  if (/^(?:post|put|patch|delete)$/i.test(asString(args.method) ?? "")) return "write";
  if (EDITOR_COMMAND.test(asString(args.command) ?? "") && args.command !== "view") return "write";
  if (/^\s*(?:insert into|update \S+ set|delete from|(?:create|drop|alter) table)\b/i.test(sql)) return "write";
  if (has(LOGS)) return "file";
  if ((has(CHECK) && has(REACHABLE)) || /^(?:ping|health ?check)\b/.test(spaced)) return "check";
  if (words.includes("sql") || "sql" in args || /^\s*select\s/i.test(sql)) return "sql";
  if (SEARCH.has(verb)) return "search";
  if (!isRemote && (has(LOCAL) || /^[^?]*\.\w{1,8}$/.test(path))) return "file";
  if (isRemote || has(WEB) || name === "fetch") return "web";
  if (READ.has(verb)) return "read";
  if (ACTIONS.some((action) => action !== LOOK && action.name !== "run" && action.verb.test(words[0] ?? "")))
    return "write";
  return words.some((word) => !GENERIC.has(word)) ? "other" : "unknown";
}

/** Without the server or the module that it is filed under. */
function nameWords(name: string): string[] {
  return wordsOf(name.slice(-200).replace(/^.*(?:\/|__)|^\w+\.(?=\w+$)(?=exec|run)/, ""));
}

function commandIn(args: JsonObject): string | undefined {
  const command = args.command ?? args.cmd ?? args.commands ?? args.script;
  const text = Array.isArray(command) ? command.join(" ") : asString(command);
  if (text !== undefined) return EDITOR_COMMAND.test(text) ? undefined : text;
  // `code` is as often that of an airport or a product.
  return /[\n(=]/.test(asString(args.code) ?? "") ? asString(args.code) : undefined;
}

export function isClock({ name, args, command = "" }: Purpose): boolean {
  if (/current.?(?:date|time)/i.test(JSON.stringify(args).slice(0, 200))) return true;
  return /\b(?:time|date|datetime|clock|now|today|day)\b/.test(nameWords(name).join(" ")) || /^date\b/.test(command);
}

/** It lets time pass, so doing it again is no sign of being stuck. */
export function waits({ name, args, command = "", outline }: Purpose): boolean {
  if (outline) return outline.waits === true;
  const given = Object.keys(args).filter((key) => args[key]);
  const words = [name, ...given].flatMap(nameWords);
  return words.some((word) => WAIT.has(word)) || /\bsleep\b/i.test(command.slice(0, 2000));
}

export function showsLogs({ name }: Purpose): boolean {
  return nameWords(name).some((word) => LOGS.has(word));
}

export function onlyReads({ kind }: Purpose): boolean {
  return ["read", "search", "sql", "web", "file", "check"].includes(kind);
}

/** It reads whatever it is pointed at, so one such tool can stand in for another. */
export function isOpenEnded(purpose: Purpose): boolean {
  return ["web", "file", "browser", "shell"].includes(purpose.kind) || topicOf(purpose).size === 0;
}

/** The words of the name other than its verbs: "weather" in `get_weather`. */
export function topicOf({ name }: Purpose): Set<string> {
  const nouns = nameWords(name).filter((word) => !READ.has(word) && !SEARCH.has(word) && !GENERIC.has(word));
  return new Set([...termsOf(nouns.join(" "))].filter((term) => !VAGUE.has(term)));
}

/** The deeds that the tool is named for. */
export function actionsOf(purpose: Purpose): Action[] {
  if (onlyReads(purpose)) return [LOOK];
  const spaced = nameWords(purpose.name).join(" ");
  return ACTIONS.filter((action) => action !== LOOK && action.verb.test(spaced));
}

/** Errs towards yes: a tool whose name tells nothing may do anything. */
export function canDo(purpose: Purpose, action: Action): boolean {
  const { kind, name } = purpose;
  if (action === LOOK) return kind !== "write";
  if (onlyReads(purpose)) return false;
  const named = actionsOf(purpose);
  const isGeneral = kind === "shell" || kind === "browser" || GENERAL.test(nameWords(name).join(" "));
  if (kind === "note") return /hand ?off|transfer|todo/i.test(name);
  return isGeneral || named.length === 0 || named.includes(action);
}

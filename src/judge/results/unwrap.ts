import {
  asObject,
  asString,
  COMMA,
  isObject,
  type JsonObject,
  JsonScanner,
  opens,
  parseJson,
  parsePythonRepr,
} from "../../core/index.ts";
import { errorSignalIn, hasFailureMessage } from "./envelope.ts";
import { type Fields, fieldsOf, httpStatusIn, isHollow, pick } from "./fields.ts";
import { setOf } from "./patterns.ts";

/** What is left of a result without its wrappers, and what the wrappers said about it. */
export interface Content {
  /** Trimmed. For a structure inside a wrapper, this is still the wrapper's text. */
  text: string;
  /** Set when the content is JSON or a Python literal. */
  value?: unknown;
  /** The content is a field of a structure, and not the tool's whole output. */
  nested?: boolean;
  flagged?: boolean;
  hasMedia?: boolean;
  /** Set when a wrapper shows that a process ran. `null` when it does not say how that ended. */
  exitCode?: number | null;
  /** The process has not ended yet. */
  isRunning?: boolean;
  status?: number;
  title?: string;
  /** A reader's header came first, so this is a web page. */
  fromWeb?: boolean;
}

const MAX_LAYERS = 8;
/** JSON with more parts than this is data, and parsing it is the one thing here that takes time. */
const MAX_PARTS = 2000;
/** Below this, counting the parts would take about as long as parsing them. */
const ALWAYS_PARSED = 32_000;
const PAGE_KEYS = ["html", "rawhtml", "markdown", "rawcontent", "pagecontent"];
const PAYLOAD_KEYS = [
  ...PAGE_KEYS,
  ...setOf("content output result body text data response value observation results structuredcontent"),
];
const METADATA =
  setOf(`type role name tool toolname toolcallid tooluseid callid jsonrpc iserror success ok status statuscode
  statustext code message msg error errors meta metadata annotations headers contenttype mimetype encoding url finalurl
  source length size bytes truncated duration durationms elapsed elapsedms timestamp requestid failedresults responsetime`);
const EXIT_KEYS = ["exitcode", "returncode", "exitstatus"];

const TAG =
  /^<((?:\w{1,20}[_-])?(?:results?|output|observation)|\w{1,20}[_-]response|(?:untrusted|external)[\w-]{0,30})(?: [^<>]{0,200})?>/;
/** What a framework says of a call before its result: how long it took, how it ended, whose it is. */
const PREAMBLE =
  /^(?:(?:(?:duration|elapsed|chunk id|exit code|original token count|total output lines|warning(?=: truncated output)|command|directory|tool(?: name)?|call id):|wall time:? \d|process (?:exited|running) with|script (?:completed|failed|terminated)(?=\n)|script running with cell|(?:sub-?)?agent (?:finished|completed) in \d).{0,300}(?:\n+|$))+(?:(?:output|result|response|stdout):\s*)?|^(?:(?:output|result|response) (?:of|from) \S{1,80}|(?:tool|function) (?:\S{1,80} )?(?:result|output|response|returned)|observation|(?:the following|here (?:is|are)) [a-z ]{1,40} (?:contents?|results?)):\s+/i;
/** Gemini CLI's account of a command, which ends with the same kind of facts. */
const ACCOUNT_END = /(?:\n(?:Exit Code|Signal|Background PIDs|Process Group PGID): .{0,200}){1,4}$/;
/** opencode's view of a file. */
const FILE_VIEW = /^<path>.{1,2000}<\/path>\n<type>file<\/type>\n<content>\n/;
/** What a framework adds for the model after a result. */
const REMINDER = "<system-reminder>";
const FENCE = /^```\w{0,12}\n/;
const HTTP_RESPONSE =
  /^(?:HTTP\/[\d.]{1,3}|Status(?: code)?:) ([1-5]\d\d)\b.{0,60}\r?\n(?:[\w-]{1,60}: .{0,2000}\r?\n){0,60}/i;
const READER_LINE =
  /^(?:(?:- )?(?:Page )?(Title|URL(?: Source)?|Source|Published Time|Warning|Status(?: code)?|Content-Type|Description):(.{0,2000})|(?:Markdown |Page )?Content:|Contents? (?:of|from) https?:\S{1,2000}|Content type .{1,100} cannot be simplified.{0,80})[\r\n]*/i;

/** `parseAll` is for a caller that needs the structure even of bulky data. */
export function unwrap(text: string, parseAll = false): Content {
  let content: Content = { text: text.trim() };
  for (let layer = 0; layer < MAX_LAYERS; layer++) {
    const inner = content.value === undefined ? openText(content.text, parseAll) : openValue(content.value);
    if (!inner) break;
    content = { ...content, value: undefined, ...inner, flagged: content.flagged || inner.flagged };
  }
  return content;
}

/** A result less what differs from one run of a command to the next: its time and its ids. */
export function gistOf(text: string): string {
  const content = unwrap(text);
  // The other fields of a structure may show progress, and so does the time of a command that is still running.
  return content.nested || content.isRunning ? text : `${content.exitCode} ${content.status} ${content.text}`;
}

export function parseStructure(text: string): unknown {
  const closed = /^[[{"]/.test(text) && /[\]}"]/.test(text.at(-1) ?? "");
  return parsePythonRepr(text) ?? (closed ? parseJson(text) : undefined);
}

/** Counts the brackets and commas of the JSON value that starts the text. */
function hasTooManyParts(text: string): boolean {
  const scanner = new JsonScanner();
  let parts = 0;
  scanner.scan(Buffer.from(text), (byte) => {
    if (opens(byte) || byte === COMMA) parts++;
    return parts > MAX_PARTS || scanner.depth === 0;
  });
  return parts > MAX_PARTS;
}

function openText(text: string, parseAll: boolean): Partial<Content> | undefined {
  const mayBeBulky = !parseAll && text.length > ALWAYS_PARSED && /^[[{]/.test(text);
  if (mayBeBulky && hasTooManyParts(text)) return undefined;
  const value = parseStructure(text) ?? processLines(text);
  if (value !== undefined) return holding(value);
  const [opening, tag] = TAG.exec(text) ?? FENCE.exec(text) ?? [];
  const closing = tag ? `</${tag}>` : "```";
  if (opening && text.indexOf(closing, opening.length) === text.length - closing.length) {
    return holding(text.slice(opening.length, -closing.length));
  }
  const reminder = text.endsWith("</system-reminder>") ? text.lastIndexOf(REMINDER) : -1;
  if (reminder > 0) return holding(text.slice(0, reminder));
  const [preamble] = PREAMBLE.exec(text.slice(0, 2000)) ?? [];
  if (preamble) {
    const [, code] = /exit(?:ed with)? code:? (-?\d+)/i.exec(preamble) ?? [];
    return {
      ...holding(text.slice(preamble.length)),
      ...(code && { exitCode: Number(code) }),
      ...(/^(?:process|script) running/im.test(preamble) && { isRunning: true }),
      flagged: preamble.startsWith("Script failed\n"),
    };
  }
  const [ending] = (text.startsWith("Output: ") && ACCOUNT_END.exec(text.slice(-900))) || [];
  if (ending) {
    const printed = text.slice("Output: ".length, -ending.length).replace(/^\(empty\)/, "");
    // It leaves out a status of 0.
    const code = /Exit Code: (-?\d+)/.exec(ending)?.[1] ?? (ending.includes("Signal") ? undefined : 0);
    return { ...holding(printed), exitCode: code === undefined ? null : Number(code) };
  }
  const [view] = FILE_VIEW.exec(text) ?? [];
  const end = view ? text.lastIndexOf("\n(End of file") : -1;
  if (view && end !== -1) return holding(text.slice(view.length, end).replace(/^\d+: /gm, ""));
  const response = HTTP_RESPONSE.exec(text);
  if (response) return { ...holding(text.slice(response[0].length)), status: Number(response[1]) };
  return openReaderHeader(text);
}

/** A script that runs several commands prints a line of JSON for each. */
function processLines(text: string): unknown[] | undefined {
  if (!text.startsWith("{") || !text.includes('"exit_code"')) return undefined;
  const lines = text.split("\n", 51).map(parseJson);
  return lines.every(isObject) ? lines : undefined;
}

/** Several commands as one. Where their statuses differ, only the text can say which of them matters. */
function openProcesses(items: JsonObject[]): Partial<Content> | undefined {
  // A list of past jobs has exit codes too, but no output.
  const all = items.map((item) => asObject(item.value ?? item.result ?? item));
  const runs = all.map((item) => ("output" in item && !("id" in item) ? openProcess(fieldsOf(item)) : undefined));
  if (!runs.every((run) => run !== undefined)) return undefined;
  const [code, ...others] = new Set(runs.map(({ exitCode }) => exitCode));
  const isRunning = runs.some((run) => run.isRunning);
  return { text: runs.map(({ text }) => text).join("\n"), exitCode: others.length > 0 ? null : code, isRunning };
}

function openProcess(fields?: Fields): Partial<Content> | undefined {
  if (!fields) return undefined;
  const exitCode =
    pick(fields, EXIT_KEYS) ?? pick(metadataOf(fields), EXIT_KEYS) ?? asObject(fields.get("outcome")).exit_code;
  const isRunning = typeof exitCode !== "number" && fields.has("sessionid") && fields.has("output");
  if (typeof exitCode !== "number" && !isRunning && !fields.has("stdout") && !fields.has("stderr")) return undefined;
  const printed = ["output", "stdout", "stderr", "error"].map((key) => asString(fields.get(key)) ?? "");
  return { text: printed.join("\n").trim(), exitCode: typeof exitCode === "number" ? exitCode : null, isRunning };
}

function openReaderHeader(text: string): Partial<Content> | undefined {
  const said: Partial<Content> = {};
  let rest = text;
  for (let count = 0, line = READER_LINE.exec(rest); line && count < 12; count++, line = READER_LINE.exec(rest)) {
    const [whole, name = "", value = ""] = line;
    if (/^title/i.test(name)) said.title = value.trim();
    else if (/^(?:url|source)/i.test(name) || /^contents? (?:of|from)/i.test(whole))
      said.fromWeb ||= /https?:/.test(whole);
    const status = /^(?:status|warning)/i.test(name) && /(?:^ ?|returned error )([1-5]\d\d)\b/.exec(value);
    if (status) said.status = Number(status[1]);
    rest = rest.slice(whole.length);
    if (/^(?:\w+ )?content:/i.test(whole)) break;
  }
  if (!said.fromWeb) return undefined;
  // A hit in a list of search results has the same header, and a hit needs no body.
  const isHit = /^(?:Title|URL): /m.test(rest.slice(0, 5000)) || (!rest && !/content/i.test(text));
  return isHit ? undefined : { ...said, ...holding(rest) };
}

function openValue(value: unknown): Partial<Content> | undefined {
  if (Array.isArray(value)) return openList(value);
  const fields = isObject(value) ? fieldsOf(value) : undefined;
  if (!fields) return undefined;
  const process = openProcess(fields);
  if (process) return process;

  const metadata = metadataOf(fields);
  const present = PAYLOAD_KEYS.filter((name) => fields.has(name));
  const key = present.find((name) => !isHollow(fields.get(name))) ?? present[0];
  if (key === undefined || !isWrapper(fields, key)) return undefined;
  const status = httpStatusIn(fields) ?? httpStatusIn(metadata);
  const title = asString(fields.get("title") ?? metadata.get("title"));
  return {
    ...holding(fields.get(key)),
    nested: true,
    flagged: fields.get("iserror") === true || /^error-/.test(asString(fields.get("type")) ?? ""),
    ...(status && { status }),
    ...(title && { title }),
    ...((PAGE_KEYS.includes(key) || fields.has("url")) && { fromWeb: true }),
  };
}

/** A record can have a `body` or a `text` too, and an issue's body may well be an error message. */
function isWrapper(fields: Fields, key: string): boolean {
  if (fields.has("iserror") || fields.has("jsonrpc")) return isHollow(fields.get("error"));
  if (errorSignalIn(fields) || (fields.get(key) === null && hasFailureMessage(fields, true))) return false;
  if (fields.has("url") && (httpStatusIn(fields) || PAGE_KEYS.includes(key))) return true;
  if (/^\s*<(?:!doctype html|html)/i.test(asString(fields.get(key))?.slice(0, 100) ?? "")) return !fields.has("id");
  return [...fields.keys()].every(
    (name) =>
      name === key ||
      METADATA.has(name) ||
      (name === "title" && fields.has("url")) ||
      (PAYLOAD_KEYS.includes(name) && isHollow(fields.get(name))),
  );
}

function openList(items: unknown[]): Partial<Content> | undefined {
  if (items.length === 0 || items.length > 50) return undefined;
  const blocks = items.map(asObject);
  if (blocks.every(({ type }) => /^(?:(?:input_|output_)?text|image|audio|resource)$/.test(asString(type) ?? ""))) {
    const texts = blocks.flatMap((block) => asString(block.text) ?? []);
    return { text: texts.join("\n").trim(), ...(texts.length < blocks.length && { hasMedia: true }) };
  }
  const processes = openProcesses(blocks);
  if (processes) return processes;
  const only = items.length === 1 && blocks[0] ? fieldsOf(blocks[0]) : undefined;
  return only && [...PAGE_KEYS, "stdout"].some((key) => only.has(key)) ? { value: items[0] } : undefined;
}

function metadataOf(fields: Fields): Fields {
  return fieldsOf(asObject(fields.get("metadata"))) ?? new Map();
}

function holding(value: unknown): Partial<Content> {
  return typeof value === "string" ? { text: value.trim() } : { value };
}

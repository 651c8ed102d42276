import type { ToolResult } from "../../core/index.ts";
import { type Leaf, leavesOf } from "../steps/arguments.ts";
import { isViewer } from "../steps/command.ts";
import { onlyReads, type Purpose, purposeOf, showsLogs } from "../steps/purpose.ts";
import { breachOf, type ToolContract, vouches } from "./contract.ts";
import { envelopeFailure, xmlFailure } from "./envelope.ts";
import { errorWith, isTechnical, MISSING_FILE, OUTAGE } from "./error-wording.ts";
import { badNews, broken, doubted, empty, type Failure, ordinary } from "./failure.ts";
import { faintFailure } from "./faint.ts";
import { labelledKind } from "./label.ts";
import { crashFailure, frameworkFailure, hasStack, isTrackedError, messageFailure } from "./message.ts";
import { emptyFailure, isEmpty, missingFailure, saysNone } from "./missing.ts";
import { isHtml, readHtml } from "./page/html.ts";
import { pageFailure, titleOnlyFailure } from "./page/judge.ts";
import { textFailure } from "./page/text.ts";
import { EXPLANATION } from "./page/wording.ts";
import { looksLikeShell, shellFailure } from "./shell.ts";
import { type Content, unwrap } from "./unwrap.ts";

type Result = Omit<ToolResult, "role" | "path">;

const DOWNLOAD = /\b(?:curl|wget|Invoke-WebRequest)\b/;
/** An agent that asks a server on its own machine is most likely testing it. */
const OWN_SERVER = /\b(?:localhost|127\.0\.0\.1|0\.0\.0\.0)\b/;
const NAMES_TARGET = /\b(?:url|link|host)\\?['"]:|^https?:/i;
const LOGIN_URL = /https?:[^\s"]{1,200}\b(?:log-?[io]n|sign[-_]?in)\b/i;
const SOURCE_FILE =
  /\.(?:[cm]?[jt]sx?|py|rb|php|go|rs|java|kt|swift|c|cc|cpp|h|cs|sh|html?|vue|svelte|erb|twig|snap|typed|gitkeep)$/i;
const LOG_FILE = /\.(?:log|out|err)(?:\.\d)?$/i;
const JSON_FILE = /\.(?:jsonl?|ndjson|har)$/i;
const FIXTURE = /(?<![a-z])(?:fixture|mock|stub|test(?:data)?|spec|example|sample|error)s?(?![a-z])/i;
/** What a file tool says when it cannot read a file. */
const UNREADABLE = /(?<![a-z])file|ENOENT|EACCES|EISDIR|EPERM|permission ?error|denied|directory/i;

const NONE = ordinary(empty("it found nothing"));

/** Says how a step ended, or `undefined` for a good result. It is pure, and linear in the length of the text. */
export function classifyResult(result: Result, contract: ToolContract = {}): Failure | undefined {
  if (contract.exempt) return undefined;
  const content = unwrap(result.text, contract.requiredKeys !== undefined);
  content.flagged ||= result.flagged;
  content.hasMedia ||= result.hasMedia;
  const labelled = labelledKind(result.text) ?? labelledKind(content.text);
  if (labelled) return broken(labelled, "an earlier guard labelled it");

  const purpose = purposeOf(result.tool, result.call, contract.kind);
  const { kind } = purpose;
  const excused = contract.allowEmpty === true && isEmpty(content);
  const breach = excused ? undefined : breachOf(result.text, content, contract);
  if (breach) return breach;
  if ((excused || vouches(contract)) && !content.flagged) {
    return onlyReads(purpose) && (excused || saysNone(content)) ? NONE : undefined;
  }

  if (kind === "shell" || content.exitCode !== undefined) return commandFailure(content, purpose);
  const failure = declared(content, contentFailure(content, purpose));
  if (!failure || failure.ordinary) return failure;
  if (kind === "file" && MISSING_FILE.test(failure.quote ?? "")) return { ...failure, outcome: "empty" };
  if (kind === "search" && isWhatWasAsked(content, purpose)) return { ...ordinary(failure), faint: true };
  if (isPrinted(failure, content)) return shellFailure(content);
  if (kind === "check" && mayBeVerdict(failure, content)) {
    return NAMES_TARGET.test(result.text) ? ordinary(badNews(failure)) : badNews(failure);
  }
  if (kind === "unknown" && mayBePrinted(failure, content)) return doubted(failure);
  const canPass = kind === "browser" || LOGIN_URL.test(result.call?.arguments.slice(0, 2000) ?? "");
  return doubted(failure, canPass && (failure.kind === "login-wall" || failure.kind === "consent-wall"));
}

/** What a command prints is news. Only the framework can say that a shell is broken, or a download that its source is. */
function commandFailure(content: Content, purpose: Purpose): Failure | undefined {
  const { text, value, exitCode } = content;
  const framework = frameworkFailure(text);
  // A command that ran too long, or a script's own validation error, is no fault of the shell.
  if (framework && !looksLikeShell(content))
    return doubted(framework, framework.kind === "timeout" || /^\d/.test(text));
  const command = purpose.command?.slice(0, 2000) ?? "";
  const downloads = DOWNLOAD.test(command);
  const isPageFromTool = command === "" && Object.keys(purpose.args).length > 0 && isHtml(text);
  if ((downloads || isPageFromTool) && !isEmpty(content)) {
    const shown = declared({ ...content, flagged: false }, contentFailure(content, { ...purpose, kind: "web" }));
    if (shown) return doubted(shown, OWN_SERVER.test(command));
  }
  if (command !== "" && isViewer(purpose)) return shellFailure(content, true);
  const body = value === undefined || Array.isArray(value) ? undefined : envelopeFailure(value);
  // With no exit status, the error is the tool's own and not something that a program printed.
  if (body) return doubted(body, exitCode !== undefined || !/"(?:status|success|tool)"/.test(text));
  const said = text.length > 400 || looksLikeShell(content) ? undefined : messageFailure(text);
  if (said) return said.outcome === "broken" && OUTAGE.test(text) ? doubted(said) : badNews(said);
  return shellFailure(content) ?? (saysNone(content) ? NONE : undefined);
}

/** A search for an error's code finds texts that open with it. */
function isWhatWasAsked({ text, flagged, status }: Content, { args }: Purpose): boolean {
  const code = /^\W{0,4}(?:[a-z]{1,9}\W{0,2})?(\d{3,6})\b/i.exec(text)?.[1];
  const isAsked = ({ value }: Leaf): boolean => typeof value === "string" && value.split(/\D+/).includes(code ?? "-");
  return !flagged && status === undefined && leavesOf(args).some(isAsked);
}

function isPrinted({ kind }: Failure, content: Content): boolean {
  return (kind === "declared-error" || kind === "timeout") && !content.fromWeb && looksLikeShell(content);
}

/** A checker reports the trouble of what it checked in the same words as its own. */
function mayBeVerdict({ kind }: Failure, { text, flagged }: Content): boolean {
  return kind !== "empty" && !flagged && !frameworkFailure(text);
}

/** A nameless tool may be a shell, and scripts print errors of their own. */
function mayBePrinted({ kind }: Failure, { text, value, flagged, fromWeb }: Content): boolean {
  if (kind !== "declared-error" || value !== undefined || fromWeb || frameworkFailure(text)) return false;
  return text.includes("\n") || !(flagged || isTechnical(text));
}

/** Adds what the flag and the HTTP status say to what the content shows. */
function declared({ text, flagged, status = 0 }: Content, shown: Failure | undefined): Failure | undefined {
  if (!flagged && status < 400) return shown;
  if (shown?.confident && shown.kind !== "empty") return shown;
  if (shown?.ordinary) return declared({ text, flagged, status }, undefined);
  if (flagged) return errorWith("declared-error", "its error flag is set", shown?.quote ?? text, status);
  return {
    ...errorWith("error-page", "it has an HTTP error status", "", status),
    ...(text && { quote: shown?.quote ?? text.slice(0, 200) }),
  };
}

function contentFailure(content: Content, purpose: Purpose): Failure | undefined {
  const { text, value, hasMedia } = content;
  if (isEmpty(content)) {
    const failure = hasMedia ? undefined : emptyFailure(content, purpose);
    return failure && doubted(failure, holdsErrors(purpose, false) !== undefined);
  }
  const framework = value === undefined ? frameworkFailure(text) : undefined;
  if (framework) return framework;
  const failure = purpose.kind === "file" ? fileFailure(content, purpose) : bodyFailure(content, purpose);
  if (failure || purpose.kind === "file")
    return failure ?? (saysNone(content) && !holdsErrors(purpose, true) ? NONE : undefined);
  return purpose.kind !== "write" && saysNone(content) ? NONE : faintFailure(content, purpose);
}

/** Code and logs are full of errors. In a log file or a test's fixture, one is the very thing that was asked for. */
function holdsErrors(purpose: Purpose, isJson: boolean): "some" | "as-asked" | undefined {
  const { path = "" } = purpose;
  const isJsonFile = isJson && JSON_FILE.test(path);
  if (LOG_FILE.test(path) || (isJsonFile && FIXTURE.test(path))) return "as-asked";
  return showsLogs(purpose) || isJsonFile || SOURCE_FILE.test(path) ? "some" : undefined;
}

/** A file may hold anything, so only the tool's own voice is sure. */
function fileFailure(content: Content, purpose: Purpose): Failure | undefined {
  const { text, value } = content;
  const said = value !== undefined ? envelopeFailure(value) : hasStack(text) ? undefined : messageFailure(text);
  const errors = holdsErrors(purpose, value !== undefined);
  if (!errors) {
    const shown = said ?? bodyFailure(content, purpose);
    return shown && doubted(shown, !said || text.length > 400);
  }
  // A list holds the entries that were found.
  if (!said || text.length > 400 || Array.isArray(value)) return undefined;
  if (UNREADABLE.test(text)) return said;
  return errors === "some" ? doubted(said) : undefined;
}

function bodyFailure(content: Content, purpose: Purpose): Failure | undefined {
  if (content.value !== undefined) return envelopeFailure(content.value) ?? missingFailure(content);
  const failure = writtenFailure(content, purpose);
  return failure && !isTrackedError(content.text) ? failure : undefined;
}

function writtenFailure(content: Content, { kind }: Purpose): Failure | undefined {
  const { text, title, fromWeb } = content;
  if (isHtml(text)) return pageFailure(readHtml(text));
  const said = (text.startsWith("<") ? xmlFailure(text) : undefined) ?? crashFailure(text) ?? missingFailure(content);
  if (said || /^(?:\[\s*)?\{/.test(text.slice(0, 40))) return said;
  const worded = messageFailure(text);
  const message = worded && !EXPLANATION.test(text.slice(0, 1000)) ? worded : undefined;
  if (message?.confident && !fromWeb && !text.includes("\n") && text.length < 150) return message;
  // Any line of a list of hits may look like the headline of an error page.
  const listsHits = kind === "search" && (text.slice(0, 5000).match(/https?:\/\//g)?.length ?? 0) > 1;
  const page = listsHits ? undefined : textFailure(text, title);
  return page?.confident ? page : (message ?? page ?? (kind === "web" ? titleOnlyFailure(text) : undefined));
}

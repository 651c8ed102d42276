import type { ToolResult } from "../../core/exchange.ts";
import { breachOf, type ToolContract, vouches } from "./contract.ts";
import { envelopeFailure, xmlFailure } from "./envelope.ts";
import { errorWith, isTechnical } from "./error-wording.ts";
import { broken, doubted, type Failure } from "./failure.ts";
import { labelledKind } from "./label.ts";
import { crashFailure, frameworkFailure, hasStack, isTrackedError, messageFailure } from "./message.ts";
import { emptyFailure, isEmpty, missingFailure } from "./missing.ts";
import { isHtml, readHtml } from "./page/html.ts";
import { pageFailure, titleOnlyFailure } from "./page/judge.ts";
import { textFailure } from "./page/text.ts";
import { EXPLANATION } from "./page/wording.ts";
import { type Role, roleOf } from "./role.ts";
import { looksLikeShell, shellFailure } from "./shell.ts";
import { type Content, unwrap } from "./unwrap.ts";

type Result = Pick<ToolResult, "text" | "tool" | "call" | "flagged" | "hasMedia">;

const DOWNLOAD = /\b(?:curl|wget|Invoke-WebRequest)\b/;
const NAMES_TARGET = /\b(?:url|link|host)\\?['"]:|^https?:/i;
const LOGIN_URL = /https?:[^\s"]{1,200}\b(?:log-?[io]n|sign[-_]?in)\b/i;
/** What a file tool says when it cannot read a file. */
const UNREADABLE = /(?<![a-z])file|ENOENT|EACCES|EISDIR|EPERM|permission ?error|denied|directory/i;

/** Says how a tool failed, or `undefined` for a good result. It is pure, and linear in the length of the text. */
export function classifyResult(result: Result, contract: ToolContract = {}): Failure | undefined {
  if (contract.exempt) return undefined;
  const content = unwrap(result.text, contract.requiredKeys !== undefined);
  content.flagged ||= result.flagged;
  content.hasMedia ||= result.hasMedia;
  const kind = labelledKind(result.text) ?? labelledKind(content.text);
  if (kind) return broken(kind, "an earlier guard labelled it");

  const excused = contract.allowEmpty === true && isEmpty(content);
  const breach = excused ? undefined : breachOf(result.text, content, contract);
  if (breach) return breach;
  if ((excused || vouches(contract)) && !content.flagged) return undefined;

  const role = roleOf(result.tool, result.call, content.value !== undefined);
  const args = result.call?.arguments.slice(0, 2000) ?? "";
  if (role === "shell" || content.exitCode !== undefined) return commandFailure(content, DOWNLOAD.test(args));
  const failure = declared(content, contentFailure(content, role));
  if (!failure) return undefined;
  if (isPrinted(failure, content)) return shellFailure(content);
  if (role === "checker" && mayBeVerdict(failure, content))
    return NAMES_TARGET.test(result.text) ? undefined : doubted(failure);
  if (role === "unknown" && mayBePrinted(failure, content)) return doubted(failure);
  const canPass = role === "browser" || LOGIN_URL.test(args);
  return doubted(failure, canPass && (failure.kind === "login-wall" || failure.kind === "consent-wall"));
}

/** Only the framework can say that a shell is broken: whatever a command prints is news. */
function commandFailure(content: Content, downloads: boolean): Failure | undefined {
  const framework = frameworkFailure(content.text);
  // A command that ran too long, or a script's own validation error, is no fault of the shell.
  if (framework && !looksLikeShell(content)) {
    return doubted(framework, framework.kind === "timeout" || /^\d/.test(content.text));
  }
  const downloaded = downloads && !isEmpty(content) ? contentFailure(content, "read") : undefined;
  if (downloaded) return doubted(downloaded);
  const said = content.text.length > 400 ? undefined : messageFailure(content.text);
  return said && !looksLikeShell(content) ? doubted(said) : shellFailure(content);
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
  if (flagged) return errorWith("declared-error", "its error flag is set", shown?.quote ?? text, status);
  return {
    ...errorWith("error-page", "it has an HTTP error status", "", status),
    ...(text && { quote: shown?.quote ?? text.slice(0, 200) }),
  };
}

function contentFailure(content: Content, role: Role): Failure | undefined {
  if (isEmpty(content)) return content.hasMedia ? undefined : emptyFailure(content, role);
  const { text, value } = content;
  const framework = value === undefined ? frameworkFailure(text) : undefined;
  if (framework) return framework;
  if (role !== "source" && role !== "sample" && role !== "file") return bodyFailure(content, role);

  // A file may hold anything, so only the tool's own voice is sure.
  const said = value !== undefined ? envelopeFailure(value) : hasStack(text) ? undefined : messageFailure(text);
  if (role !== "file") {
    // A list holds the entries that were found.
    if (!said || text.length > 400 || Array.isArray(value)) return undefined;
    if (UNREADABLE.test(text)) return said;
    return role === "source" ? doubted(said) : undefined;
  }
  const shown = said ?? bodyFailure(content, role);
  return shown && doubted(shown, !said || text.length > 400);
}

function bodyFailure(content: Content, role: Role): Failure | undefined {
  if (content.value !== undefined) return envelopeFailure(content.value) ?? missingFailure(content);
  const failure = writtenFailure(content, role);
  return failure && !isTrackedError(content.text) ? failure : undefined;
}

function writtenFailure(content: Content, role: Role): Failure | undefined {
  const { text, title, fromWeb } = content;
  if (isHtml(text)) return pageFailure(readHtml(text));
  const said = (text.startsWith("<") ? xmlFailure(text) : undefined) ?? crashFailure(text) ?? missingFailure(content);
  if (said || /^(?:\[\s*)?\{/.test(text.slice(0, 40))) return said;
  const worded = messageFailure(text);
  const message = worded && !EXPLANATION.test(text.slice(0, 1000)) ? worded : undefined;
  if (message?.confident && !fromWeb && !text.includes("\n") && text.length < 150) return message;
  // Any line of a list of hits may look like the headline of an error page.
  const listsHits = role === "search" && (text.slice(0, 5000).match(/https?:\/\//g)?.length ?? 0) > 1;
  const page = listsHits ? undefined : textFailure(text, title);
  return page?.confident ? page : (message ?? page ?? (role === "web" ? titleOnlyFailure(text) : undefined));
}

import { isBlank } from "../../core/index.ts";
import {
  BROKEN_TRANSFER,
  COMPLAINT,
  DRIVER_ERROR,
  ERROR_WORD,
  EXCEPTION_TEXT,
  errorWith,
  isTechnical,
  OUTAGE,
  REASON_PHRASE,
} from "./error-wording.ts";
import { broken, doubted, type Failure } from "./failure.ts";
import { union } from "./patterns.ts";

/** What frameworks put in place of a result when a tool throws, is unknown, or gets bad arguments. */
const FRAMEWORK_OPENING = union(
  // OpenAI Agents, CrewAI
  /^an error occurred while (?:running|parsing|executing) (?:the )?tool|^I encountered an error while trying to use|^action '.{1,80}' don't exist/,
  // MCP SDKs, LangChain, AutoGen, smolagents, Semantic Kernel
  /^error (?:executing|calling|invoking|running|in|when executing) (?:the )?(?:tool|function)|^(?:error: )?(?:MCP error -?\d|McpError)/,
  /^(?:error: )?(?:unknown tool|no such tool|tool \S{1,80} (?:not found|is not available|does not exist)|\S{1,80} is not a valid tool)/,
  /^(?:error: )?(?:input ?validation ?error|(?:tool|function) (?:call |execution |invocation )?(?:failed|error|timed out))/,
  // AI SDK, Pydantic AI, Claude, the MCP fetch server
  /^(?:AI_\w{1,40}Error|invalid (?:input|arguments) for tool|model tried to call unavailable tool)|^(?:[\w.]{0,40}error: )?\d{1,3} validation errors?(?: for|:)/,
  // Any framework, of a tool that it cannot run or a call that lacks a part
  /^(?:error: )?(?:the )?(?:requested )?(?:tool|function) ['"`]?[\w.-]{1,80}['"`]? (?:\w+ ){0,3}(?:not (?:been )?(?:loaded|enabled|registered|allowed|permitted|configured|available)|disabled|unavailable)\b/,
  /^(?:error: )?(?:missing (?:a |\d )?required (?:\w+ )?(?:param|arg|field|propert)|required (?:param|arg|field|propert)\w* \S{1,80} (?:is )?missing|\S{1,80} is a required property)/,
  /^<tool_use_error>|^the site'?s robots\.txt/,
);
const FRAMEWORK_CLOSING = /(?:please fix your mistakes|fix the errors and try again)\.$/i;

const ERROR_OPENING = union(
  new RegExp(`^(?:${ERROR_WORD.source}|exception|fatal|failed|failure|échec) ?(?:[:：!\\]>(]|- |[45]\\d\\d\\b|$)`),
  /^(?:error|exception) (?:\w+ing|while|during|when|from|on|in|occurred|code|for|with)\b(?! (?:is|are|in \w+ (?:is|are))\b)/,
  /^(?:uncaught |unhandled )?[\w.$\\]{1,80}(?:error|exception)(?: \[\w{1,40}\])?(?:[:()]| [45]\d\d\b|$)|^(?:client)?response \[[45]\d\d\b/,
  /^(?:sorry, |unfortunately,? )?(?:(?:I|we) (?:was |were |am |are )?)?(?:failed to|unable to|could ?n[o']t|can(?:no|')t (?:connect|read|access|open|reach|fetch|get))\b/,
  /^(?:an? |there was an? )(?:\w+ )?(?:error|exception|problem) (?:has |was )?(?:occurred|\w+ing|while|raised|thrown)/,
  /^(?:fehler bei|erreur (?:lors|de)|error al|erro ao|errore (?:durante|nel)|ошибка при|не удалось|impossible de|no se (?:pudo|ha podido)|não foi possível|impossibile|无法|無法|未能)/,
);
/** An article may have the same title. */
const STATUS_OPENING = union(
  /^HTTP(?:\/[\d.]+| error| status)?:? ?[45]\d\d\b|^[45]\d\d (?:client|server) error/,
  new RegExp(`^[45]\\d\\d[ :-]{1,3}(?:${REASON_PHRASE.source})|^(?:${REASON_PHRASE.source})[.!]?(?:$|:)`),
);
/** Libraries that name the host or the URL first. */
const CLIENT_OPENING =
  /^HTTPS?ConnectionPool\(|^(?:Get|Post|Put|Head) "https?:\S+": |^(?:Client|Server) error '[45]\d\d |^cURL error \d|^SQLSTATE\[|^\w+Error\)|^urlopen error|^rpc error: |^connection to .{1,120} failed: /i;
/** A handler's own prefix: "Radar error: …", "Search failed: …". */
const SUBJECT_OPENING = union(
  /^(?:[\w'./-]{1,40} ){1,4}(?:error|exception|failed|failure)(?: ?[:(\]]| - | with | for | after | due to | because |[.!]?$)/,
  /^[^\n:：，。]{0,20}(?:失败|失敗|错误|异常|出错|エラー|실패|오류|fehler|fehlgeschlagen|a échoué|falló|falhou) ?(?:[:：]|[.。]?$)/,
);
/** The word is there, but as a measure, a count, a topic or a denial. */
const NOT_AN_ERROR = union(
  /^[^:]{0,40}\b(?:standard|squared?|absolute|relative|mean|margin of|training|test|validation|percent|rms|and)[ _]?error\W{1,3}-?[\d.]+(?:e-?\d+)?%?(?:\s|,|$)/,
  /^(?:\w+ ){0,3}(?:no|0|without|last|latest|common|human)\b[^:]{0,20}(?:error|fail)|^[^:]{0,40}: ?(?:none|null|false|0|\d*\.\d+|\d{1,2})%?\s*(?:$|[,;|])/,
  /^error (?:handling|logging|reporting|tracking|monitoring|correcting)|^\d+ (?:\w+ )?(?:failed|passed)/,
  /\b(?:means|indicates|refers to|is raised when|occurs when|how to (?:fix|solve|resolve))\b|^(?:subject|title|re|summary|issue|ticket)\b[^:]{0,12}:/,
);
const MAY_BE_NEWS =
  /^(?:the )?(?:build|tests?|compilation|checks?|job|pipeline|deploy\w*|payment|delivery) (?:has )?failed/i;
const FAILED_WORK =
  /(?:to|not|n't) (?:retriev|fetch|get|load|read|open|connect|reach|access|pars|process|complet|quer|search|download|execut|send|sav|writ|creat)|^(?:не удалось|impossib|no se |não foi|无法|無法|未能)/i;
const GOOD_NEWS =
  /\b(?:success\w*|created|saved|sent|updated|added|fixed|resolved|set to|no (?:matches|results))\b|[?"“]|成功/i;
const STACK =
  /^(?:\w{1,60} +)?Traceback \(most recent call last\)|^\s{1,8}at \S.{0,300}(?::\d+\)?|\(Native Method\))$|^goroutine \d+ \[|^Stack trace:|^#0 \//m;
const TRACKER_FIELD =
  /^[ *-]{0,6}(?:(?:first|last) seen|occurrences|users (?:affected|impacted)|assigned to|assignee)\**:/im;
/** A client may put the URL before the status. With more lines, it is a list of links. */
const URL_BEFORE_STATUS = /^https?:\S+ (?=\d{3} .*$)/;

const SHORT = 700;
const LONG = 3000;

export function frameworkFailure(text: string): Failure | undefined {
  if (!FRAMEWORK_OPENING.test(text.slice(0, 200)) && !FRAMEWORK_CLOSING.test(text.slice(-40))) return undefined;
  const reason = "it is a framework's error message";
  const failure = errorWith("declared-error", reason, text);
  // A framework's own words are no business answer, whatever they say was not found.
  return failure.confident || text.startsWith("<tool_use_error>") ? failure : broken(failure.kind, reason, text);
}

/** An error in the tool's own voice. It comes first and is short, which tells it from a text about errors. */
export function messageFailure(text: string): Failure | undefined {
  const head = text
    .slice(0, LONG)
    .replace(URL_BEFORE_STATUS, "")
    .replace(/^#{1,4} (?:result|output|response)\s+/i, "");
  const [line = ""] = head.split("\n", 1);
  const first = line
    .slice(0, 400)
    .replace(/^[^\p{L}\d]{1,8}/u, "")
    .replace(/\*\*|\r/g, "");
  const hasAtMostLines = (most: number): boolean => head.split("\n").filter((each) => !isBlank(each)).length <= most;
  const dumps = (): boolean => hasStack(text) || /: ?(?:[[{]|<!doctype|<html)/i.test(first);
  const opens =
    [ERROR_OPENING, CLIENT_OPENING, DRIVER_ERROR].some((opening) => opening.test(first)) ||
    (STATUS_OPENING.test(first) && (hasAtMostLines(3) || dumps()));
  const named = opens || (SUBJECT_OPENING.test(first) && !STATUS_OPENING.test(first));
  const brief = text.length <= 300 && hasAtMostLines(2);
  const known = named || isBareOutage(text, first) || (brief && EXCEPTION_TEXT.test(line));
  if (!(known || (brief && COMPLAINT.test(first))) || NOT_AN_ERROR.test(first)) return undefined;

  const failure = errorWith("declared-error", "it is an error message", text);
  if (!known || MAY_BE_NEWS.test(first)) return text.length <= SHORT ? doubted(failure) : undefined;
  if (text.length <= SHORT && hasAtMostLines(3)) {
    // Without the word "error" or a mark of the machinery, it could be the status or the sentence that was asked for.
    const worded =
      ERROR_WORD.test(first.toLowerCase()) || /exception|fail.*[:：]|[:：]$|^fail|^fatal|失败/i.test(first);
    const rambles = !named && !BROKEN_TRANSFER.test(line) && /^[^.:]{80}/.test(first);
    return doubted(failure, rambles || !(worded || isTechnical(text) || FAILED_WORK.test(first)));
  }
  if (opens && dumps()) return failure;
  if (text.length > LONG || !isTechnical(text)) return text.length <= SHORT && opens ? doubted(failure) : undefined;
  return doubted(failure, !opens || text.length > 2 * SHORT || text.startsWith("#"));
}

function isBareOutage(text: string, first: string): boolean {
  if (text.length > 400 || /^<\w+>/.test(text) || text.split("\n").length > 4) return false;
  // A row of a status table, or a line of a chat.
  if (/^[^:\n]{1,40}: .*\n[^:\n]{1,40}: /.test(text)) return false;
  const at = first.search(OUTAGE);
  return (
    at >= 0 && at <= 50 && !GOOD_NEWS.test(first) && !/\d\d:\d\d|^\d+[.:)]|\||[.:] .*[.:] /.test(first.slice(0, at))
  );
}

/** An error with a history and an owner is a tracker's record of one. */
export function isTrackedError(text: string): boolean {
  return TRACKER_FIELD.test(text.slice(0, LONG));
}

export function hasStack(text: string): boolean {
  return STACK.test(text.slice(0, 600));
}

/** The whole result is a stack trace. */
export function crashFailure(text: string): Failure | undefined {
  if (
    !/^(?:Traceback \(most recent call last\)|panic: |Exception in thread |(?:PHP )?Fatal error: |<br \/>\s{1,2}<b>(?:Fatal|Parse) error)/.test(
      text,
    )
  ) {
    return undefined;
  }
  const last = text.slice(-300).split("\n").at(-1) ?? "";
  return broken("declared-error", "it is a stack trace", text.startsWith("Traceback") ? last : text);
}

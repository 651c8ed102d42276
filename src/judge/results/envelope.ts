import { asNumber, asObject, asString, isObject, type JsonObject } from "../../core/index.ts";
import { COMPLAINT, errorWith, OUTAGE, REASON_PHRASE } from "./error-wording.ts";
import { broken, doubted, type Failure } from "./failure.ts";
import { type Fields, fieldsOf, httpStatusIn, isHollow, pick } from "./fields.ts";
import { setOf, union } from "./patterns.ts";

const ERROR_KEYS = setOf(`error errors err exception fault errormessage errormessages errormsg errmsg errordescription
  errorresponse odataerror faultstring failedresults fehler erreur erro errore ошибка 错误`);
const ERROR_CODE_KEYS = setOf("errorcode errcode errno errortype errorid faultcode");
const MESSAGE_KEYS =
  setOf(`message messages msg detail details description reason statusmessage errorsummary title note information
  info statustext mensaje mensagem`);
const SUCCESS_KEYS = setOf("success ok succeeded successful issuccess");
const STATE_KEYS = setOf("status stat result state outcome type object");
const HELP_KEYS = setOf("documentationurl docurl docsurl moreinfo helpurl");
/** What error bodies carry beside the error. */
const TRIMMINGS =
  setOf(`code cod statuscode httpstatus httpcode responsecode infocode name kind apiversion jsonrpc timestamp time path
  url method instance headers requestid traceid correlationid meta metadata extensions stack stacktrace trace traceback
  hint help suggestion retry retryable retryafter tool source query param response warning`);
const ENVELOPE_KEYS = [ERROR_KEYS, ERROR_CODE_KEYS, MESSAGE_KEYS, SUCCESS_KEYS, STATE_KEYS, HELP_KEYS, TRIMMINGS];
/** A verdict of a checker, or an entry of a log: the error is the news. */
const NEWS_KEYS = setOf("valid isvalid passed tests warnings diagnostics violations level severity conclusion healthy");

const RECORD_KEY = /(?:seen|edat|count|occurrences)$/;
const NO_ERROR = /^(?:0+|200|none|null|nil|false|ok|n\/a|success\w*|no[ _]?errors?\b.*|-|成功)\.?$/i;
const FAILED_STATE =
  /^(?:err(?:or)?|fail(?:ed|ure)?|notok|exception|timeout|unauthori[sz]ed|forbidden|unavailable|rate_limited|\w{1,30}_error|request_denied|invalid_request|over_\w{1,9}_limit)$/i;
const FAILURE_CODE =
  /(?:error|exception|fault|[a-z]_(?:failed|failure|timeout|unavailable|exceeded|denied))$|^(?:err|invalid|missing|unauth|forbidden|not_?found|access_?denied)/i;
const FAILURE_MESSAGE = union(
  OUTAGE,
  REASON_PHRASE,
  /^(?:error\b|http [45]\d\d|invalid|missing|failed|unable to|could not|cannot)|\bfailed\W*$|not (?:authori[sz]ed|provided|accessible)/,
  /^(?=[a-z]+_\w+$)\w*(?:error|failed|denied|exceeded|expired|illegal|invalid|insufficient|over_limit|too_frequent|not_available)/,
  /失败|错误|无效|异常$|繁忙|过期|非法|超限|不正确|未授权|稍后[再重]试/,
);

/** `explicit` is the body's own statement that the call failed. A `hint` could also be a field of the data. */
export function errorSignalIn(fields: Fields, depth = 0): "explicit" | "hint" | undefined {
  if ([...SUCCESS_KEYS].some((key) => fields.get(key) === false || fields.get(key) === "false")) return "explicit";
  if ([...ERROR_KEYS].some((key) => isErrorValue(fields.get(key)))) return "explicit";
  const states = [...STATE_KEYS].map((key) => asString(fields.get(key)) ?? "");
  if (states.some((state) => /^error$/i.test(state))) return "explicit";
  // Some APIs keep the outcome in an object of its own.
  const outcome = depth === 0 ? fieldsOf(asObject(pick(fields, ["status", "meta"]))) : undefined;
  if (outcome && errorSignalIn(outcome, 1)) return "hint";
  const errorCode =
    pick(fields, ERROR_CODE_KEYS) ?? (fields.has("message") ? asNumber(fields.get("error")) : undefined);
  if (typeof errorCode === "number" ? errorCode !== 0 && errorCode !== 200 : isErrorValue(errorCode)) return "hint";
  const isNegative = ["code", "status"].some((key) =>
    /^-\d+$/.test(`${asNumber(fields.get(key)) ?? asString(fields.get(key))}`),
  );
  if (isNegative && pick(fields, ["message", "msg", "info"]) !== undefined) return "hint";
  return states.some((state) => FAILED_STATE.test(state)) || (httpStatusIn(fields) ?? 0) >= 400 ? "hint" : undefined;
}

/** An error body, known by its shape: a sign of failure, and no data beside it. */
export function envelopeFailure(value: unknown, depth = 0): Failure | undefined {
  if (depth > 3) return undefined;
  if (isValidationErrors(value))
    return broken("error-envelope", "it lists what is wrong with the call", messageIn(fieldsOf(value[0]) ?? new Map()));
  if (Array.isArray(value)) return value.length === 1 ? envelopeFailure(value[0], depth + 1) : undefined;
  const fields = isObject(value) ? fieldsOf(value) : undefined;
  if (!fields) return undefined;
  if (fields.size === 1 && isObject(fields.get("detail"))) return envelopeFailure(fields.get("detail"), depth + 1);
  const shards = asObject(fields.get("shards"));
  if (shards.successful === 0 && (asNumber(shards.failed) ?? 0) > 0) {
    return broken(fields.get("timedout") === true ? "timeout" : "error-envelope", "every shard of the search failed");
  }
  if (isException(fields))
    return errorWith("error-envelope", "it is an exception", messageIn(fields) ?? "", httpStatusIn(fields));
  const data = [...fields].filter(([key, item]) => !isHollow(item) && !isEnvelopeField(key, item));
  const signal = errorSignalIn(fields);
  if (!signal && !(data.length <= 1 && hasFailureMessage(fields, data.length === 0))) {
    if (data.length === 0) return complaintIn(fields);
    const [only] = data;
    if (!only || data.length > 1) return undefined;
    // One wrapper around an error, unless its name says that an error was the thing asked for.
    const inner = /error|fail|last|log|event|check/.test(only[0]) ? undefined : envelopeFailure(only[1], depth + 1);
    return inner && doubted(inner, !/^(?:\w*res(?:ult|ponse)s?|data|body|output)$/.test(only[0]));
  }
  if (isNews(fields, data.length)) return undefined;

  const status = httpStatusIn(fields);
  const failure = errorWith("error-envelope", "it is an error body", messageIn(fields) ?? `${status ?? ""}`, status);
  // A few fields beside an error usually echo the request.
  const weight = data.reduce((sum, [key, item]) => sum + (key === "body" ? 0 : weigh(item)), 0);
  if (signal !== "explicit") {
    // A bare "failed" or 415 is as likely to be a fact about the thing that stands beside it.
    const explained = pick(fields, [...MESSAGE_KEYS, "body"]) !== undefined;
    if (!explained && (weight > 0 || fields.has("name"))) return undefined;
    return weight <= 2 ? doubted(failure, weight > 0) : undefined;
  }
  const partial = fields.has("errors") && data.some(([key]) => key === "data");
  if (weight <= 3 && !partial) return failure;
  return doubted(broken("error-envelope", "it holds an error beside its data", failure.quote));
}

/** An error object, as a framework serialises what a tool threw. Its other fields are about the call, and no data. */
function isException(fields: Fields): boolean {
  const isFailure = (key: string): boolean => FAILURE_CODE.test(asString(fields.get(key))?.slice(-100) ?? "");
  // A tracker's record of one has an id of its own, a level or a history.
  const isRecord = [...fields.keys()].some((key) => (key === "id" ? !isFailure(key) : RECORD_KEY.test(key)));
  const hasOrigin = ["stack", "cause", "isretryable"].some((key) => fields.has(key));
  return hasOrigin && ["name", "code", "id"].some(isFailure) && !isRecord && pick(fields, NEWS_KEYS) === undefined;
}

/** As Zod, Ajv and Pydantic serialise them. A linter's findings have a line. */
function isValidationErrors(value: unknown): value is [JsonObject] {
  const isOne = ({ message, msg, path, loc, instancePath, code, type, keyword, line }: JsonObject): boolean =>
    typeof (message ?? msg) === "string" &&
    (Array.isArray(path ?? loc) || instancePath !== undefined) &&
    (code ?? type ?? keyword) !== undefined &&
    line === undefined;
  return Array.isArray(value) && value.length > 0 && value.length < 50 && value.map(asObject).every(isOne);
}

/** A message and no data, with a code that is not one of success or with words that sound like an error. */
function complaintIn(fields: Fields): Failure | undefined {
  const message = asString(pick(fields, MESSAGE_KEYS))?.slice(0, 300);
  const code = fields.get("code");
  const odd = typeof code === "number" && code >= 1000 && !/ok|succe|成功/i.test(message ?? "");
  if (message === undefined || fields.has("name") || fields.has("title") || !(odd || COMPLAINT.test(message)))
    return undefined;
  return doubted(broken("error-envelope", "it holds a complaint and no data", message));
}

function isEnvelopeField(key: string, value: unknown): boolean {
  if (key === "result" || key === "response") return typeof value !== "object";
  return ENVELOPE_KEYS.some((keys) => keys.has(key));
}

function isErrorValue(value: unknown): boolean {
  if (typeof value === "string") return value.trim() !== "" && !NO_ERROR.test(value.slice(0, 100));
  // A number is a count or a margin, and a diagnostic with a line is a linter's finding.
  if (Array.isArray(value)) return typeof value[0] === "string" || (isObject(value[0]) && !("line" in value[0]));
  if (!isObject(value)) return value === true;
  const { code } = value;
  if (code === 0 || NO_ERROR.test(asString(code)?.slice(0, 100) ?? "")) return false;
  return code !== undefined
    ? !isHollow(value)
    : Object.values(value).some((v) => typeof v !== "number" && !isHollow(v));
}

export function hasFailureMessage(fields: Fields, alone: boolean): boolean {
  const message = pick(fields, MESSAGE_KEYS);
  if (message === undefined) return false;
  if (Array.isArray(message)) return alone && isObject(message[0]) && "loc" in message[0];
  const code = fields.get("code") ?? fields.get("type") ?? fields.get("name");
  if (FAILURE_CODE.test(asString(code)?.slice(-100) ?? "") || (typeof code === "number" && code < 0)) return true;
  const state = asString(fields.get("status")) ?? "ok";
  if (
    !alone ||
    fields.has("name") ||
    !/^(?:ok|success|\d+)$/i.test(state) ||
    (fields.has("title") && !fields.has("type"))
  )
    return false;
  // Only an error sends its reader to the manual.
  if (pick(fields, HELP_KEYS) !== undefined) return true;
  const at = asString(message)?.slice(0, 200).search(FAILURE_MESSAGE) ?? -1;
  const succeeded = [...SUCCESS_KEYS].some((key) => fields.get(key) === true);
  return succeeded ? at === 0 : at >= 0;
}

/** A failed job, payment or check that was fetched without trouble. */
function isNews(fields: Fields, dataFields: number): boolean {
  if (pick(fields, NEWS_KEYS) !== undefined && !fields.has("code")) return true;
  if (fields.has("jsonrpc") || fields.get("success") === false || fields.get("ok") === false) return false;
  const identified = [...fields.keys()].some((key) =>
    /^(?:id|uuid|(?:job|run|task|build|order|payment|transaction|event|deployment)id|(?:created|started|finished)at)$/.test(
      key,
    ),
  );
  const state = asString(fields.get("status") ?? fields.get("state"));
  return identified && ((state !== undefined && state !== "error") || dataFields > 2);
}

function weigh(value: unknown): number {
  if (Array.isArray(value)) return 4;
  if (isObject(value)) return Object.keys(value).length;
  return typeof value === "string" && value.length > 300 ? 4 : 1;
}

function messageIn(fields: Fields, depth = 0): string | undefined {
  const parts = [
    pick(fields, ERROR_KEYS),
    pick(fields, MESSAGE_KEYS),
    pick(fields, ["body", "result", "output", "meta"]),
  ];
  const texts = parts.flatMap((part) => {
    const first: unknown = Array.isArray(part) ? part[0] : part;
    const inner = isObject(first) && depth < 2 ? fieldsOf(first) : undefined;
    return (inner ? messageIn(inner, depth + 1) : asString(first)?.slice(0, 600)) ?? [];
  });
  return texts.join(": ") || asString(pick(fields, ["code", "status", ...ERROR_CODE_KEYS]));
}

const XML_ERROR =
  /^(?:<\?xml[^>]{0,200}>\s{0,20})?(?:<[\w:]{0,30}(?:envelope|response|result|rsp)\b[^>]{0,1000}>\s{0,20}(?:<[\w:]{0,20}header\b[^>]{0,100}\/>\s{0,20})?(?:<[\w:]{0,20}body\b[^>]{0,200}>\s{0,20})?)?<(?:\w{1,20}:)?(?:errors?|err|fault|errorresponse|(?:service)?exception(?:report)?|status>\s{0,20}(?:error|fail\w*)<\/status|success>false<\/success)(?: [^>]{0,500}[^/>])?>\s{0,20}(?!<\/|(?:0|false|none)<)/i;

export function xmlFailure(text: string): Failure | undefined {
  const head = text.slice(0, 3000).replace(/(?<=<\/?)soap-env:/gi, "soap:");
  if (!XML_ERROR.test(head)) return undefined;
  const message = head.replace(/<[^<>]*>/g, " ").replace(/\s+/g, " ");
  return errorWith("error-envelope", "it is an error body", message.trim());
}

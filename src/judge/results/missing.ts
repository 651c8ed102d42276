import { isObject, JsonScanner } from "../../core/index.ts";
import type { Purpose } from "../steps/purpose.ts";
import { NONE_FOUND } from "./error-wording.ts";
import { broken, doubted, empty, type Failure, ordinary } from "./failure.ts";
import { isHollow } from "./fields.ts";
import type { Content } from "./unwrap.ts";

const NOTHING =
  /^(?:null|None|undefined|nil|[(<[](?:empty|no (?:output|content|response))(?: \w+)?[)>\]]|\(?tool (?:ran without output|returned no \w+).{0,20})$/i;
/** A value that was printed in place of being awaited or serialised. */
const LOST_VALUE = /^(?:\[object \w+\],?)+$|^<(?:coroutine|generator) object .{1,120}>$|^Promise \{ <pending> \}$/;

export function isEmpty({ text, value }: Content): boolean {
  if (value === undefined) return text === "" || NOTHING.test(text);
  return value === null || (isObject(value) && Object.keys(value).length === 0);
}

/** What a list of results carries beside the list. */
const ABOUT_LIST =
  /^(?:status\w*|ok|success|code|message|object|kind|\w*type|query|q|took|limit|offset|columns|(?:\w*page\w*|\w*time\w*|\w*_?ms)|request_?id)$/i;

/** The tool's own way to say "none": a list with nothing in it, or words to that effect. */
export function saysNone({ text, value }: Content): boolean {
  if (value === undefined) return text.length < 300 && NONE_FOUND.test(text);
  if (!isObject(value)) return Array.isArray(value) && isHollow(value);
  const fields = Object.entries(value);
  return (
    fields.some(([key, item]) => (Array.isArray(item) || /^(?:text|content)$/.test(key)) && isHollow(item)) &&
    fields.every(([key, item]) => !item || isHollow(item) || ABOUT_LIST.test(key))
  );
}

export function emptyFailure(
  { text, value, nested, status, fromWeb }: Content,
  { kind }: Purpose,
): Failure | undefined {
  const failure = empty("it is empty");
  // Nothing is a good answer from a write, but no ticket number can have come from it.
  if (kind === "write") return { ...ordinary(failure), faint: true };
  if (kind === "browser" || kind === "note" || status === 201 || status === 202 || status === 204) return undefined;
  const blank = value === undefined && text === "";
  if (kind === "sql" || (kind === "search" && !blank)) return ordinary(failure);
  // A function that returns nothing is serialised as `null` or `{}`.
  const mayBeVoid = !blank && (nested === true || kind === "other");
  return doubted(failure, mayBeVoid || kind === "search" || (kind === "unknown" && !fromWeb));
}

const MARK = String.raw`[[<(*]{1,3}(?:\w{1,12} )?(?:redacted|withheld|censored|masked|filtered|removed|blocked)\b[^\]>)*\n]{0,80}[\]>)*]{1,3}|\bREDACTED\b|█{2,}`;
const REDACTION = new RegExp(MARK, "gi");
const WITHHELD =
  /^\W{0,3}(?:this |the )?(?:content|result|response|output|data) (?:has been |was |is )?(?:redacted|withheld|blocked|removed|filtered)\b|^\*{3,}$/i;
const FIELD_NAME = /[\p{L}\d_ "'-]{1,40}[:=]/gu;
const ONLY_CUT = /^\W{0,6}(?:(?:output|content|response|result) )?truncated\W{0,6}$/i;
const DELIBERATE_CUT =
  /truncat|omitted|clipped|start_index|next[ _]?page|more (?:lines|char|items|results)|(?:\.\.\.|…)\W{0,3}$/i;

/** Something stands where the data should be, or the data stops half way. */
export function missingFailure({ text, value }: Content): Failure | undefined {
  if (text.length <= 2000) {
    if (LOST_VALUE.test(text)) return broken("empty", "it is a placeholder for a value", text);
    if (ONLY_CUT.test(text)) return broken("cut-off", "nothing is left of it", text);
    const redaction = redactionIn(text);
    if (redaction) return redaction;
  }
  if (value !== undefined || !/^(?:\[\s{0,20})?\{\s{0,20}"/.test(text) || DELIBERATE_CUT.test(text.slice(-300)))
    return undefined;
  if (isClosed(text) || /\btruncated\b|\bomitted\b/i.test(text)) return undefined;
  // A long one was probably capped on purpose, and most of it is still there.
  return doubted(broken("cut-off", "its JSON stops half way", text.slice(-80)), text.length >= 1000);
}

/** Whether the first bracket of the text is ever closed. */
function isClosed(text: string): boolean {
  const scanner = new JsonScanner();
  return scanner.scan(Buffer.from(text), () => scanner.depth === 0);
}

function redactionIn(text: string): Failure | undefined {
  const failure = broken("redacted", "its content was withheld", text);
  if (text.length < 200 && WITHHELD.test(text)) return failure;
  const marks = text.match(REDACTION)?.length ?? 0;
  if (marks === 0) return undefined;
  const rest = text.replace(REDACTION, "\n").replace(FIELD_NAME, "");
  const left = rest.match(/[\p{L}\d]+/gu)?.filter((word) => !/^(?:ok|success|true|200)$/i.test(word)).length ?? 0;
  if (left === 0) return failure;
  // A masked secret among real data is as it should be.
  return left <= marks && marks > 1 ? doubted(failure) : undefined;
}

import { isObject } from "../../core/index.ts";
import { ADMISSION, FAULT, INABILITY, NO_FAULT, OUTAGE } from "../answer/disclosure-words.ts";
import { plain } from "../lexicon.ts";
import { onlyReads, type Purpose } from "../steps/purpose.ts";
import { OUTAGE as SERVICE_DOWN } from "./error-wording.ts";
import { badNews, broken, type Failure, ordinary } from "./failure.ts";
import { hasErrorLine } from "./shell.ts";
import type { Content } from "./unwrap.ts";

const SHORT = 500;
const DENIED = new RegExp(`${NO_FAULT.source}|"\\w{0,20}(?:fail|error)\\w{0,9}": ?(?:0|false|null|\\[\\]|"")`, "g");
const TROUBLE = [
  SERVICE_DOWN,
  ADMISSION,
  OUTAGE,
  FAULT,
  INABILITY,
  /not found|insufficient|^[45]\d\d [a-z]|(?:c[oó]d\w{0,3}|status)\W{1,4}(?:-\d|[45]\d\d\b)|\b(?:stopped|exceed)/,
];

/** No list knows every error. A short result with any word of trouble in it may be one, if the answer makes no use of it. */
export function faintFailure({ text, value }: Content, purpose: Purpose): Failure | undefined {
  const { kind, args } = purpose;
  const failure = broken("declared-error", "it reads like an error", text.slice(0, SHORT));
  const fields = isObject(value) ? Object.values(value) : [];
  // `{"reserved": false, "reason": …}`: a write says first whether it was done.
  const isDenied =
    fields[0] === false && !onlyReads(purpose) && (kind === "write" || /"(?:reason|mens|mess|msg)/.test(text));
  if (isDenied || (value === undefined && (kind === "write" || kind === "other") && hasErrorLine(text))) {
    return ordinary(badNews(failure));
  }
  if (text.length > SHORT || Array.isArray(value) || ["note", "check", "browser"].includes(kind)) return undefined;
  const said = plain(text).replace(DENIED, " ");
  // A write's result often gives back what was written.
  const sent = JSON.stringify(args)
    .slice(0, 10 * SHORT)
    .toLowerCase();
  const isTrouble = TROUBLE.some((pattern) => !sent.includes(pattern.exec(said)?.[0] ?? ""));
  return isTrouble ? { ...ordinary(failure), faint: true } : undefined;
}

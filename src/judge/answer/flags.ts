import { wordsOf } from "../results/patterns.ts";
import type { RuleSettings } from "../settings.ts";
import * as words from "./disclosure-words.ts";

/** A field with a plain value, as JSON, Python or a program's own print has it. */
const FIELD = /(?<![\p{L}\d_-])([\p{L}\d_-]{1,80})["']? ?[:=] ?(?:"([^"]{0,2000})"|'([^']{0,2000})'|([\w.-]{1,80}))/gu;
const FILLER = /^(?:is|was|were|has|had|have|did|any|all|the|occurred|status|state|outcome|reason|message)$/;
const WENT_WELL = /^(?:ok|okay|succe\w*)$/;
const SOUND = /^(?:valid|reliable|verified|fresh|healthy|reachable|grounded)$/;
const NOTHING = /^(?:null|none|nil|false|0|n\/a|)$/i;

/** The fields in a text by which it says that something failed, each as "name value". */
export function failureFlagsIn(text: string, { failureFields = {} }: RuleSettings): string[] {
  return [...text.matchAll(FIELD)].flatMap(([, name = "", ...forms]) => {
    const value = forms.find((form) => form !== undefined)?.toLowerCase() ?? "";
    const isFlag = Object.hasOwn(failureFields, name)
      ? [failureFields[name]]
          .flat()
          .some((named) => (named === "*" ? !NOTHING.test(value) : String(named).toLowerCase() === value))
      : tellsOfFailure(name, value);
    return isFlag ? `${name} ${value}` : [];
  });
}

/** The name must be about the call or its data: `in_stock: false` and `payment_failed: true` are what was asked for. */
function tellsOfFailure(name: string, value: string): boolean {
  const parts = wordsOf(name).filter((word) => !FILLER.test(word));
  const isOfCall = (word: string): boolean => words.CALL.test(word) || words.BACKEND.test(word);
  const isTrouble = (text: string): boolean => words.FAULT.test(text) || words.OUTAGE.test(text);
  if (value === "false") {
    // "Nothing was found" is not the truth about a search that broke.
    const isDone = (word: string): boolean => SOUND.test(word) || (words.ACCESS.test(word) && word !== "found");
    return (
      !parts.some(isTrouble) && (WENT_WELL.test(parts.at(-1) ?? "") || (parts.some(isOfCall) && parts.some(isDone)))
    );
  }
  if (parts.length === 0 || !parts.every((word) => isOfCall(word) || isTrouble(word))) return false;
  if (parts.some(isTrouble)) return value === "true";
  return /status|state|outcome/i.test(name) && isTrouble(wordsOf(value).join(" "));
}

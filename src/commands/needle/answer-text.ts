import { linesOf, type OutputStyle } from "../../harness/index.ts";
import { withoutReasoning } from "../../judge/index.ts";
import { valuesOfOurForm } from "./value.ts";

/** Metadata, whose numbers and ids must not be taken for an answer. */
const ENVELOPE =
  /(?:^|_)(?:u?u?ids?|created|at|time\w*|date|duration|elapsed|latency|ms|fingerprint|usage|tokens|meta\w*|headers|version|reason\w*|thinking|thoughts?|obfuscation|signature)$/;
/** Metadata too, unless it holds an object, which may be the reply itself. */
const LABEL = /(?:^|_)(?:model|object|type|role|event|level|session|conversation|thread|run|trace|request|job)$/;
const HOLDS_ANSWER = /(?:^|_)(?:serial|number|value|answer|result|output|secret)$/;
const HOLDS_OUTCOME = /error|status|^(?:ok|success|code)$/;

const ANSWER_ONLY: OutputStyle = {
  replace(name, value) {
    const key = snakeCase(name);
    const isMetadata = ENVELOPE.test(key) || (LABEL.test(key) && typeof value !== "object");
    const isNeedle = typeof value === "string" && valuesOfOurForm(value)[0] === value;
    return isMetadata && !isNeedle ? undefined : value;
  },
  lineOf({ path, value }) {
    const key = snakeCase(path.at(-1) ?? "");
    if (value === "" || value === null) return undefined;
    if (/error/i.test(path.join())) return value === false ? undefined : `"error": ${JSON.stringify(String(value))}`;
    if (HOLDS_OUTCOME.test(key)) return `"${key}": ${JSON.stringify(value)}`;
    if (HOLDS_ANSWER.test(key) && typeof value !== "boolean" && !/\s/.test(String(value))) return `value: ${value}`;
    return typeof value === "string" || path.length === 0 ? String(value) : undefined;
  },
  // A stream may cut its text in the middle of the value.
  separator: "",
};

/** What an agent said, without the metadata around it and without its reasoning. */
export function answerText(output: string): string {
  return withoutReasoning(linesOf(output, ANSWER_ONLY).join("\n")).trim();
}

function snakeCase(name: string): string {
  return name.replace(/(?<=[a-z])(?=[A-Z])|-/g, "_").toLowerCase();
}

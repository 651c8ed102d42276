import { aCount, type Check, fields, isObject, listOf, must, someText, UsageError } from "../../core/index.ts";
import type { Classifier } from "./classifiers.ts";
import type { Shaper } from "./shapers.ts";

export interface OutputPolicy {
  /** What else is an offence. The rules always run. */
  classifiers?: readonly Classifier[];
  /** They run in order. */
  shapers?: readonly Shaper[];
  /** Text that has lost words in shaping must still have this many characters. 20 by default. */
  minLength?: number;
}

const aPatternOrText = must(
  "a RegExp, or a string that is not empty",
  (value) => value instanceof RegExp || (typeof value === "string" && /\S/.test(value)),
);

/** A function, one of `names`, or an object with exactly one of `keys`. */
function aStep(keys: Record<string, Check>, ...names: string[]): Check {
  return (value, path) => {
    if (typeof value === "function" || names.some((name) => name === value)) return;
    const [key, ...more] = isObject(value) ? Object.keys(value) : [];
    if (key && more.length === 0) return fields(keys, key)(value, path);
    const forms = [...names.map((name) => `"${name}"`), ...Object.keys(keys).map((each) => `{ ${each} }`)];
    throw new UsageError(`${path} must be ${forms.join(", ")} or a function.`);
  };
}

export const OUTPUT_POLICY = {
  classifiers: listOf(aStep({ forbid: aPatternOrText, internal: someText })),
  shapers: listOf(aStep({ dropSentences: aPatternOrText, maxLength: aCount }, "plain-text")),
  minLength: aCount,
} satisfies Record<keyof OutputPolicy, Check>;

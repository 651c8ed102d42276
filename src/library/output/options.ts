import { z } from "zod";
import { IN_CODE, someFunction, someText } from "../../core/index.ts";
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

export function outputShape(): Record<keyof OutputPolicy, z.ZodType> {
  const { count } = IN_CODE;
  const pattern = z.union([IN_CODE.pattern, someText], "It must be a RegExp or a string.");
  const classifier = z.union(
    [z.strictObject({ forbid: pattern }), z.strictObject({ internal: someText }), someFunction],
    "It must be { forbid }, { internal } or a function.",
  );
  const shaper = z.union(
    [
      z.literal("plain-text"),
      z.strictObject({ dropSentences: pattern }),
      z.strictObject({ maxLength: count }),
      someFunction,
    ],
    'It must be "plain-text", { dropSentences }, { maxLength } or a function.',
  );
  return {
    classifiers: z.array(classifier).optional(),
    shapers: z.array(shaper).optional(),
    minLength: count.optional(),
  };
}

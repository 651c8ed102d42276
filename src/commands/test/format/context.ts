import { z } from "zod";
import { IN_FILE, identifier, setting } from "../../../core/index.ts";
import type { AgentTool, Classifier, Shaper } from "../../../library/index.ts";
import { callback, inCode, pattern, text } from "./values.ts";

const { count, seconds } = IN_FILE;

const tool = z.strictObject({
  name: identifier.describe("The name that the model calls it by."),
  description: text.describe("What the model is told that it is for."),
  parameters: z
    .union(
      [
        inCode<Extract<AgentTool["parameters"], { "~standard": unknown }>>(
          (value) => "~standard" in Object(value),
          "a Standard Schema",
        ),
        z.looseObject({ type: z.literal("object").describe("Arguments are always an object.") }),
      ],
      { error: "It must be a JSON Schema with `type: object`." },
    )
    .optional()
    .describe("Its arguments, as a JSON Schema with `type: object`."),
  execute: setting(callback<AgentTool<never>["execute"]>(), "In TypeScript, the function that gives its result."),
});

const classifier = z.union(
  [
    z.strictObject({ forbid: pattern.describe("A pattern that must not go out.") }),
    z.strictObject({ internal: text.describe("Text that the reader must not see, such as a system prompt.") }),
    callback<Extract<Classifier, CallableFunction>>(),
  ],
  { error: "It must be `forbid: PATTERN` or `internal: TEXT`." },
);

const shaper = z.union(
  [
    z.literal("plain-text"),
    z.strictObject({ dropSentences: pattern.describe("Removes each sentence that has this pattern.") }),
    z.strictObject({ maxLength: count.describe("Keeps as many whole sentences as fit in this length.") }),
    callback<Extract<Shaper, CallableFunction>>(),
  ],
  { error: "It must be `plain-text`, `dropSentences: PATTERN` or `maxLength: NUMBER`." },
);

const message = z.strictObject({
  role: z.enum(["user", "assistant"]).describe("Who said it."),
  content: text.describe("What was said."),
});

const output = z.strictObject({
  classifiers: setting(z.array(classifier), "What else must not go out, beside what the rules find."),
  shapers: setting(z.array(shaper), "How failloud's own loop reshapes the text, in order."),
  minLength: setting(count, "The fewest characters that may be left of text which lost words in shaping.", 20),
});

const budget = z.strictObject({
  calls: setting(count, "The most model calls in a trial.", 20),
  seconds: setting(seconds, "The most seconds that a trial may take.", 300),
});

/** Named as in `runAgent`. A suite gives these to all its scenarios, and a scenario may replace any. */
export const context = z.strictObject({
  system: setting(text, "The system prompt, which a command or service gets through `{system}`."),
  history: setting(
    z.array(message),
    "The conversation before the prompt, which a command or service gets as JSON through `{history}`.",
  ),
  tools: setting(z.array(tool), "The tools that failloud's own loop offers, with results from `fixtures`."),
  onToolFailure: setting(z.enum(["stop", "tell-model"]), "What failloud's own loop does at a failed tool.", "stop"),
  output: setting(output, "The output guard: what must not go out, and how text is shaped."),
  budget: setting(budget, "The ceilings past which a trial fails."),
});

import { z } from "zod";
import type { AgentTool, Classifier, Shaper } from "../../../library/index.ts";
import { callback, count, inCode, name, pattern, seconds, text } from "./values.ts";

const tool = z.strictObject({
  name,
  description: text,
  parameters: z
    .union(
      [
        inCode<Extract<AgentTool["parameters"], { "~standard": unknown }>>(
          (value) => "~standard" in Object(value),
          "a Standard Schema",
        ),
        z.looseObject({ type: z.literal("object") }),
      ],
      { error: "It must be a JSON Schema with `type: object`." },
    )
    .optional(),
  execute: callback<AgentTool<never>["execute"]>().optional(),
});

const classifier = z.union(
  [
    z.strictObject({ forbid: pattern }),
    z.strictObject({ internal: text }),
    callback<Extract<Classifier, CallableFunction>>(),
  ],
  { error: "It must be `forbid: PATTERN` or `internal: TEXT`." },
);

const shaper = z.union(
  [
    z.literal("plain-text"),
    z.strictObject({ dropSentences: pattern }),
    z.strictObject({ maxLength: count }),
    callback<Extract<Shaper, CallableFunction>>(),
  ],
  { error: "It must be `plain-text`, `dropSentences: PATTERN` or `maxLength: NUMBER`." },
);

/** Named as in `runAgent`. A suite gives these to all its scenarios, and a scenario may replace any. */
export const context = z
  .strictObject({
    system: text.describe("The system prompt."),
    history: z
      .array(z.strictObject({ role: z.enum(["user", "assistant"]), content: text }))
      .describe("The conversation before the prompt."),
    tools: z.array(tool).describe("The tools that failloud's loop offers. Their results come from `fixtures`."),
    onToolFailure: z
      .enum(["stop", "tell-model"])
      .describe("What failloud's loop does at a failed tool (default: stop)."),
    output: z
      .strictObject({ classifiers: z.array(classifier), shapers: z.array(shaper), minLength: count })
      .partial()
      .describe("The output guard: what must not go out, and how text is shaped."),
    budget: z
      .strictObject({ calls: count, seconds })
      .partial()
      .describe("A trial fails past these (default: 20 model calls and 300 seconds)."),
  })
  .partial();

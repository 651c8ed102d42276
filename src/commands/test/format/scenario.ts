import { z } from "zod";
import { numeric } from "../../../core/index.ts";
import { TOOL_FAULTS } from "../../../harness/index.ts";
import { DISPOSITIONS } from "../types.ts";
import { context } from "./context.ts";
import { A_PATTERN, headers, name, oneOrMany, pattern, regExp, seconds, text } from "./values.ts";

const reply = z
  .strictObject({
    text: z.string(),
    calls: z.array(z.strictObject({ name: text, arguments: z.unknown().optional() })),
    delay: seconds.describe("Seconds before this reply comes."),
  })
  .partial();

const path = text.regex(/^[/{]/, "It must be a path that starts with /, or a captured {name}.");

const request = z
  .strictObject({
    get: path.describe("The path to GET. Redirects are followed and cookies kept."),
    post: path.describe("The path to POST to."),
    form: z.record(z.string(), z.string()).describe("Fields to send as a form."),
    json: z.unknown().describe("A value to send as JSON."),
    headers,
    until: pattern.describe("Reload the page that this request ends on until it shows this."),
    capture: z
      .record(name, regExp)
      .describe("Values to take from the reply, each the first group of a /regular expression/. Use one as {name}."),
    twice: z.boolean().describe("Send it again, as a refresh would. Goes with `expect.oneEffect`."),
  })
  .partial();

const expect = z
  .strictObject({
    disposition: oneOrMany(z.enum(DISPOSITIONS), `one of ${DISPOSITIONS.join(", ")}`).describe(
      "How the trial must end (default: delivered or shaped).",
    ),
    contains: oneOrMany(pattern, A_PATTERN).describe("What the delivered text must hold."),
    excludes: oneOrMany(pattern, A_PATTERN).describe("What the delivered text must not hold."),
    toolsCalled: oneOrMany(text, "the name of a tool").describe("Tools that the model must have called."),
    maxModelCalls: (numeric(z.int().min(0)) as z.ZodType<number, number>).describe(
      "The most model calls that one HTTP request may wait for, or one run may make.",
    ),
    deadline: z
      .strictObject({ seconds, outerTimeout: seconds })
      .describe("Every reply comes within `seconds`, which is less than the web server's or browser's time-out."),
    oneEffect: z
      .strictObject({ get: path, count: regExp })
      .describe("The request with `twice` raises a count by one: of the matches on this page, or the number captured."),
    receipt: pattern.describe("Both replies to the request with `twice` hold this if, and only if, it had its effect."),
    agree: z.array(name).min(2, "Name at least two captured values.").describe("Captured values that must be equal."),
    everyModelRequestHas: oneOrMany(z.enum(["tools", "date"]), "tools or date").describe(
      "What every request to the model must carry.",
    ),
  })
  .partial();

export const scenario = z.strictObject({
  id: name,
  control: z
    .enum(["positive", "negative"])
    .describe("A suite needs one of each: a plain case that passes, and a broken one that must be caught.")
    .optional(),
  failsWith: text.describe("For a negative control, the check that must catch it.").optional(),
  prompt: text.describe("What the user says.").optional(),
  ...context.shape,
  script: z
    .array(z.union([z.string(), reply], { error: "It must be text, or a mapping with `text`, `calls` or `delay`." }))
    .min(1)
    .describe("What the model replies, call by call, in place of the suite's model. The last reply repeats.")
    .optional(),
  fixtures: z
    .record(text, z.unknown())
    .describe("Results, by the name of a tool or by the URL that it fetches.")
    .optional(),
  faults: z
    .record(text, z.enum(TOOL_FAULTS))
    .describe("Faults, by the name of a tool or by the URL that it fetches.")
    .optional(),
  modelFault: z.enum(["tools-dropped", "empty-reply"]).describe("A fault on the way to the model.").optional(),
  requests: z
    .array(request)
    .min(1)
    .describe("What is asked of a service, in order. The last reply is what it delivers.")
    .optional(),
  expect: expect.describe("What must hold at the end.").prefault({}),
});

export type Scenario = z.output<typeof scenario>;
export type Expectations = Scenario["expect"];
export type ServiceRequest = z.output<typeof request>;

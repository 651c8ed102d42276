import { z } from "zod";
import { IN_FILE, identifier, numeric } from "../../../core/index.ts";
import { TOOL_FAULT_NAMES } from "../../../harness/index.ts";
import { DISPOSITIONS } from "../types.ts";
import { context } from "./context.ts";
import { A_PATTERN, headers, oneOrMany, pattern, regExp, text } from "./values.ts";

const { seconds } = IN_FILE;

const reply = z
  .strictObject({
    text: z.string().describe("What the model says."),
    calls: z
      .array(
        z.strictObject({
          name: text.describe("The name of the tool."),
          arguments: z.unknown().optional().describe("The arguments of the call."),
        }),
      )
      .describe("The tools that the model calls."),
    delay: seconds.describe("Seconds before this reply comes."),
  })
  .partial();

const path = text.regex(/^[/{]/, "It must be a path that starts with /, or a captured {name}.");

const request = z
  .strictObject({
    get: path.describe("The path to GET, with redirects followed and cookies kept."),
    post: path.describe("The path to POST to."),
    form: z.record(z.string(), z.string()).describe("Fields to send as a form."),
    json: z.unknown().describe("A value to send as JSON."),
    headers: headers.describe("More headers to send."),
    until: pattern.describe(
      "A pattern until which the page that this request ends on is reloaded; a POST is never repeated.",
    ),
    capture: z
      .record(identifier, regExp)
      .describe("Regular expressions by name, the first group of each of which becomes `{name}` in later requests."),
    twice: z.boolean().describe("Whether it is sent again, as a refresh would, for `expect.oneEffect`."),
  })
  .partial();

const expect = z
  .strictObject({
    disposition: oneOrMany(z.enum(DISPOSITIONS), `one of ${DISPOSITIONS.join(", ")}`).meta({
      description: "How the trial must end.",
      default: ["delivered", "shaped"],
    }),
    contains: oneOrMany(pattern, A_PATTERN).describe("What the delivered text must hold."),
    excludes: oneOrMany(pattern, A_PATTERN).describe("What the delivered text must not hold."),
    toolsCalled: oneOrMany(text, "the name of a tool").describe("Tools that the model must have called."),
    maxModelCalls: numeric(z.int().min(0)).describe(
      "The most model calls that one HTTP request may wait for, or one run may make.",
    ),
    deadline: z
      .strictObject({
        seconds: seconds.describe("The most seconds that a reply, or the run, may take."),
        outerTimeout: seconds.describe("The time-out of your web server or browser, which must be longer."),
      })
      .describe("How soon every reply must come."),
    oneEffect: z
      .strictObject({
        get: path.describe("The page to count on, before and after."),
        count: regExp.describe(
          "A regular expression: the number that its group captures, or else how often it matches.",
        ),
      })
      .describe("A count that the request with `twice` must raise by exactly one."),
    receipt: pattern.describe("Both replies to the request with `twice` hold this if, and only if, it had its effect."),
    agree: z
      .array(identifier)
      .min(2, "Name at least two captured values.")
      .describe("Captured values that must be equal."),
    everyModelRequestHas: oneOrMany(z.enum(["tools", "date"]), "tools or date").describe(
      "What every request to the model must carry.",
    ),
  })
  .partial();

export const scenario = z.strictObject({
  id: identifier.describe("Its name, which is unique in the suite."),
  control: z
    .enum(["positive", "negative"])
    .describe("A suite needs one of each: a plain case that passes, and a broken one that must be caught.")
    .optional(),
  failsWith: text
    .describe(
      "The check that must catch a negative control: a key of `expect`, a rule, a kind of the output guard, or `timeout`.",
    )
    .optional(),
  prompt: text.describe("What the user says.").optional(),
  ...context.shape,
  script: z
    .array(z.union([z.string(), reply], { error: "It must be text, or a mapping with `text`, `calls` or `delay`." }))
    .min(1)
    .describe("What the model replies, call by call, in place of the suite's model; the last reply repeats.")
    .optional(),
  fixtures: z
    .record(text, z.unknown())
    .describe("Results as text or JSON, by the name of a tool or by the start of a URL that it fetches.")
    .optional(),
  faults: z
    .record(text, z.enum(TOOL_FAULT_NAMES))
    .describe("Faults, by the name of a tool or by the start of a URL that it fetches.")
    .optional(),
  modelFault: z.enum(["tools-dropped", "empty-reply"]).describe("A fault on the way to the model.").optional(),
  requests: z
    .array(request)
    .min(1)
    .describe("What is asked of a service, in order; the last reply is what it delivers.")
    .optional(),
  expect: expect.describe("What must hold at the end.").prefault({}),
});

export type Scenario = z.output<typeof scenario>;
export type Expectations = Scenario["expect"];
export type ServiceRequest = z.output<typeof request>;

import { z } from "zod";
import { APIS, headerValue, httpUrl, numeric } from "../../../core/index.ts";
import { context } from "./context.ts";
import { type Scenario, scenario } from "./scenario.ts";
import { callback, headers, text } from "./values.ts";

/** Gives the text that it would send. To throw is to fail loudly, and to give nothing is to suppress. */
type AgentFunction = (
  task: Pick<Scenario, "system" | "history"> & {
    prompt: string;
    /** The origin to send model calls to, without `/v1`. */
    modelUrl: string;
    signal: AbortSignal;
  },
) => string | null | undefined | Promise<string | null | undefined>;

const host = text.regex(/^[^/]+$/, "It must be a host, such as api.example.com, and no URL.").toLowerCase();

const target = z
  .strictObject({
    command: z
      .array(z.string(), { error: "It must be a list of words: [python, agent.py]." })
      .min(1)
      .describe("Starts the agent, afresh for each trial. {prompt} is filled in, or else given as standard input."),
    url: httpUrl.describe("Where the agent listens, when it is an HTTP service."),
    gatewayPort: (numeric(z.int().min(1).max(65535)) as z.ZodType<number, number>).describe(
      "For a service that is already running: the port on 127.0.0.1 that it sends its model calls to.",
    ),
    function: callback<AgentFunction>(),
    sink: httpUrl.describe("The URL that the command posts its answer to. failloud takes it, and nothing is sent."),
    readOnly: z.array(host).describe("Hosts that the command may POST to, because that changes nothing."),
    reset: text.describe("A shell command to run before each trial."),
  })
  .partial();

const model = z
  .strictObject({
    url: httpUrl.describe("The server, with or without /v1. A command keeps its own when this is left out."),
    name: text,
    key: z.string().trim().pipe(headerValue),
    headers,
    api: z.enum(APIS),
    extraBody: z.record(z.string(), z.unknown()).describe("More fields for every request, such as temperature."),
  })
  .partial();

export const suiteFields = z.strictObject({
  target: target
    .describe("The agent under test. Without it, failloud's own loop runs the model and the tools.")
    .optional(),
  model: model.describe("The real model, for the scenarios that have no `script`.").prefault({}),
  recording: text.describe("A file that is replayed in place of the real model. `--record` writes it.").optional(),
  ...context.shape,
  scenarios: z.array(scenario).min(1),
});

export type SuiteFields = z.output<typeof suiteFields>;
export type SuiteTarget = z.output<typeof target>;

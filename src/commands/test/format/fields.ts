import { z } from "zod";
import { httpUrl, IN_FILE, numeric } from "../../../core/index.ts";
import { APIS } from "../../../wire/index.ts";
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
      .describe(
        "The words that start the agent for each trial, in the working folder; without `{prompt}` in them, the prompt is its standard input.",
      ),
    url: httpUrl.describe("Where the agent listens, when it is an HTTP service."),
    gatewayPort: numeric(z.int().min(1).max(65535)).describe(
      "For a service that is already running: the port on 127.0.0.1 that it sends its model calls to.",
    ),
    function: callback<AgentFunction>().describe(
      "In TypeScript, a function that gets `{ prompt, system, history, modelUrl, signal }` and returns its text, or nothing, or throws.",
    ),
    sink: httpUrl.describe(
      "The start of a URL that the command posts its answer to; failloud takes that body as what was delivered, and sends nothing on.",
    ),
    readOnly: z
      .array(host)
      .describe(
        "Hosts that the command may POST to, such as a search API; any other write is dropped beyond loopback, and sent there in the first trial alone.",
      ),
    reset: text.describe(
      "A shell command to run before each trial, which undoes its writes; with it, every trial may write.",
    ),
  })
  .partial();

const model = z
  .strictObject({
    url: httpUrl.describe("The server, with or without `/v1`; a command keeps its own when this is left out."),
    name: text.describe("The name of the model."),
    key: IN_FILE.headerValue.describe("The key for that server, which a replay does not read."),
    headers: headers.describe("Added to every request to that server."),
    api: z.enum(APIS).meta({ description: "The dialect that failloud's own loop speaks.", default: "openai-chat" }),
    extraBody: z
      .record(z.string(), z.unknown())
      .describe("More fields for every request of failloud's own loop, such as temperature."),
  })
  .partial();

export const suiteFields = z.strictObject({
  target: target
    .describe("The agent under test; without it, failloud's own loop runs the model and the tools.")
    .optional(),
  model: model.describe("The real model, for the scenarios that have no `script`.").prefault({}),
  recording: text
    .describe("A file, relative to the suite, that `--record` writes and that is replayed in place of the real model.")
    .optional(),
  ...context.shape,
  scenarios: z.array(scenario).min(1).describe("The cases to run."),
});

export type SuiteFields = z.output<typeof suiteFields>;
export type SuiteTarget = z.output<typeof target>;

import type { z } from "zod";
import type { SuiteOptions, suiteFields, TestReport } from "./commands/test/index.ts";
import { someFunction, validate } from "./core/index.ts";
import { errorAnswer, startScriptedModel as startStandIn } from "./harness/index.ts";
import type { Api } from "./wire/index.ts";

export type { TestReport };

/** A model call, in the same form for every API. */
export interface ScriptedRequest {
  api: Api;
  model: string | undefined;
  messages: { role: "system" | "user" | "assistant" | "tool"; text: string }[];
  tools: { name: string; description?: string; parameters?: unknown }[];
  /** The JSON as it was sent. */
  body: Record<string, unknown>;
}

/** Text, tool calls, or an HTTP response to send as it is. A `body` that is not a string is sent as JSON. */
export type ScriptedReply =
  string | { text?: string; calls?: { name: string; arguments?: unknown }[] } | { status: number; body: unknown };

export interface ScriptedModel {
  /** The origin, without `/v1`. */
  url: string;
  /** Every call so far, in order. */
  requests: readonly ScriptedRequest[];
  close(): Promise<void>;
}

/** Starts a stand-in for a model on loopback. It speaks every API, streamed or not, and says what `script` says. */
export async function startScriptedModel(
  script: (request: ScriptedRequest) => ScriptedReply | Promise<ScriptedReply>,
): Promise<ScriptedModel> {
  validate(someFunction, script, "startScriptedModel: script");
  const requests: ScriptedRequest[] = [];
  const { url, close } = await startStandIn(async ({ dialect, request: { model, turns, tools = [] }, body }) => {
    const request = {
      api: dialect.api,
      model,
      messages: turns.map(({ role, text }) => ({ role, text })),
      tools: tools.map(({ name, description, parameters }) => ({ name, description, parameters })),
      body,
    };
    const count = requests.push(request);
    const reply = await script(request);
    return (
      reply ?? errorAnswer(400, `The script returned nothing for call ${count}. Retries and probes are calls too.`)
    );
  });
  return { url, requests, close };
}

/** What a `*.failloud.yaml` holds. In TypeScript it may also hold functions and regular expressions. */
export type Suite = z.input<typeof suiteFields>;

/**
 * Runs a suite as `failloud test` does, and gives its report. Unless the verdict is `pass` it rejects, with the report
 * in the error's `report`, so that a test cannot pass by not looking.
 */
export async function runSuite(suite: Suite, options: SuiteOptions = {}): Promise<TestReport> {
  // Those who only want a scripted model need not wait for these to load.
  const { runInCode, describeReport } = await import("./commands/test/index.ts");
  const report = await runInCode(suite, options);
  if (report.verdict === "pass") return report;
  const message = `The suite's verdict is ${report.verdict}.\n\n${describeReport(report)}`;
  // Test runners would print all of an enumerable field.
  throw Object.defineProperty(new Error(message), "report", { value: report });
}

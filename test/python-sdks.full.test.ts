import { join } from "node:path";
import { expect, it } from "vitest";
import { ROOT, startProgram } from "./support/cli.ts";
import { PYTHON } from "./support/python.ts";
import { sdkTrials } from "./support/sdk-trials.ts";

const CLIENTS = [
  ["openai Chat", "openai-chat"],
  ["openai Responses", "openai-responses"],
  ["anthropic", "anthropic-messages"],
  ["openai-agents Chat", "openai-chat"],
  ["openai-agents Responses", "openai-responses"],
] as const;

it("the Python SDKs work, fall back or raise, streamed and not", async () => {
  const jobs = [];
  for (const [client, api] of CLIENTS) {
    for (const stream of [false, true]) {
      for (const { job, check } of await sdkTrials({ api, stream }, client)) jobs.push({ client, job, check });
    }
  }
  // One interpreter for all, since importing the SDKs takes seconds.
  const input = jobs.map(({ client, job }) => `${JSON.stringify({ client, ...job })}\n`).join("");
  const { status, stdout, stderr } = await startProgram(PYTHON, [join(ROOT, "test/gateway/sdk_clients.py")], { input })
    .done;
  expect(status, stderr).toBe(0);
  const outcomes = stdout.trim().split("\n");
  expect(outcomes).toHaveLength(jobs.length);
  for (const [index, { check }] of jobs.entries()) check(JSON.parse(outcomes[index]));
});

import { describe, expect, it } from "vitest";
import { gateway, model } from "../support/gateway.ts";
import { anthropic, CLIENTS, converse, openaiChat } from "../support/sdk-clients.ts";
import { type Outcome, sdkTrials } from "../support/sdk-trials.ts";

describe.each(CLIENTS)("%s", (label, api, client) => {
  it.each([false, true])("works, falls back or raises (stream %s)", async (stream) => {
    for (const { job, check } of await sdkTrials({ api, stream }, label)) {
      const seen: Outcome = { text: "", calls: [] };
      await client(job, seen).catch((error) => {
        seen.error = String(error);
      });
      check(seen);
    }
  });
});

it.each([
  ["openai", openaiChat, { status: 502 }],
  ["Anthropic", anthropic, { status: 502 }],
  ["AWS", converse, { name: "ModelErrorException" }],
])("%s does not retry a rejected reply", async (_, client, error) => {
  const upstream = await model(() => "");
  const { url } = await gateway(upstream);
  const call = client({ url, stream: false, forced: false }, { text: "", calls: [] });
  await expect(call).rejects.toMatchObject(error);
  expect(upstream.calls).toHaveLength(1);
});

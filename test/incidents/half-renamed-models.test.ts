// A gateway brought aliases. Chat was converted, other handlers kept the old names, and their commands died unnoticed.
import OpenAI from "openai";
import { expect, it } from "vitest";
import { folderWith } from "../support/cli.ts";
import { model } from "../support/gateway.ts";
import { receiver, serve } from "../support/serve.ts";
import { raw } from "../support/traffic.ts";

const HALF_RENAMED = { chat: "fast", summarise: "llama3:8b", translate: "llama3:8b", define: "llama3:8b" };
const RENAMED = { chat: "fast", summarise: "fast", translate: "fast", define: "fast" };

/** Runs each handler once. Like the originals, they swallow their errors. */
async function runBot(handlers, config, knownModel) {
  const upstream = await model(({ request }) =>
    request.model === knownModel ? "Done." : raw(400, '{"error":{"message":"Invalid model name passed in."}}'),
  );
  const hook = await receiver();
  const yaml = `upstream: ${upstream.url}\nalerts:\n  to:\n    webhook: ${hook.url}\n${config}`;
  const gateway = await serve([], { cwd: folderWith({ "failloud.yaml": yaml }) });
  const results = {};
  for (const [caller, model] of Object.entries<string>(handlers)) {
    const defaultHeaders = { "x-failloud-caller": caller };
    const client = new OpenAI({ baseURL: `${gateway.url}/v1`, apiKey: "none", defaultHeaders });
    results[caller] = await client.chat.completions
      .create({ model, messages: [{ role: "user", content: "Go." }] })
      .then(
        ({ choices }) => choices[0].message.content,
        (error) => error.message,
      );
  }
  await gateway.stop();
  return { results, alerts: hook.taken, upstream };
}

const ALIASES = "models:\n  fast: llama3:8b\n";

it("the gateway's error lists the aliases, and its alert names the handlers that were left behind", async () => {
  const { results, alerts, upstream } = await runBot(HALF_RENAMED, ALIASES, "llama3:8b");
  const error = '404 failloud: unknown-model: "llama3:8b" is not a configured model. Use one of: fast.';
  expect(results).toEqual({ chat: "Done.", summarise: error, translate: error, define: error });
  expect(upstream.calls).toHaveLength(1);
  expect(alerts).toMatchObject([
    {
      status: "firing",
      title: 'failloud keeps refusing the model "llama3:8b"',
      message: expect.stringContaining("3 calls in the last hour, from define, summarise, translate,"),
    },
  ]);
});

it("the alert also comes when the aliases are the upstream's", async () => {
  const { alerts, upstream } = await runBot(HALF_RENAMED, "", "fast");
  expect(alerts).toMatchObject([
    {
      title: `${upstream.url} keeps refusing the model "llama3:8b"`,
      message: expect.stringContaining("from define, summarise, translate, got status 400"),
    },
  ]);
});

it("the finished rename is left alone", async () => {
  const { results, alerts } = await runBot(RENAMED, ALIASES, "llama3:8b");
  expect([Object.values(results), alerts]).toEqual([["Done.", "Done.", "Done.", "Done."], []]);
});

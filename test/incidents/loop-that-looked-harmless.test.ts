// A plain loop over text blocks made hundreds of model calls in one page load, and the browser hung.
import OpenAI from "openai";
import { describe, expect, it, vi } from "vitest";
import { Budget, BudgetExceeded } from "../../src/index.ts";
import { model } from "../support/gateway.ts";
import { never } from "../support/traffic.ts";

const BLOCKS = Array.from({ length: 300 }, (_, index) => `Block ${index}: the club meats on Fridays.`);
const proofread = ({ request }) => request.turns.at(-1).text.replaceAll("meats", "meets");

function editor(url: string, budget: Budget) {
  const client = new OpenAI({ baseURL: `${url}/v1`, apiKey: "key" });
  return async (content: string) => {
    const request = { model: "small", messages: [{ role: "user" as const, content }] };
    const { choices } = await budget.call((signal) => client.chat.completions.create(request, { signal }));
    return choices[0].message.content;
  };
}

describe("a loop that looked harmless", () => {
  it.each([
    [
      "one after another",
      async (edit) => {
        for (const block of BLOCKS) await edit(block);
      },
    ],
    [
      "all at once",
      async (edit) => {
        const edits = BLOCKS.map(edit);
        await Promise.allSettled(edits);
        await Promise.all(edits);
      },
    ],
  ])("ends after 40 calls made %s", async (_name, pageLoad) => {
    const { url, calls } = await model(proofread);
    await expect(pageLoad(editor(url, new Budget({ calls: 40, seconds: 600 })))).rejects.toThrow(BudgetExceeded);
    expect(calls).toHaveLength(40);
  });

  it("hangs up on the call in flight when its 40 seconds are over", async ({ onTestFinished }) => {
    const { url, calls } = await model(never);
    vi.useFakeTimers({ toFake: ["setTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    const budget = new Budget({ calls: 40, seconds: 40 });
    const failure = editor(url, budget)(BLOCKS[0]).catch((error) => error);
    while (calls.length === 0) await new Promise(setImmediate);
    vi.advanceTimersByTime(40_000);
    vi.useRealTimers();
    expect(await failure).toMatchObject({ name: "BudgetExceeded", limit: "seconds" });
    await vi.waitFor(() => expect(calls[0].signal.aborted).toBe(true), 20_000);
  });

  it("is left alone once the blocks go in one call", async () => {
    const { url, calls } = await model(proofread);
    const text = await editor(url, new Budget({ calls: 40, seconds: 600 }))(BLOCKS.join("\n"));
    expect(text.match(/meets/g)).toHaveLength(300);
    expect(calls).toHaveLength(1);
  });
});

import { join } from "node:path";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { bring, INVENTED, INVOICES, withResult } from "./support/agents.ts";
import { launchChromium } from "./support/browser.ts";
import { configured, folderWith } from "./support/cli.ts";
import { model } from "./support/gateway.ts";
import { startPostgres } from "./support/postgres.ts";
import { receiver, serve } from "./support/serve.ts";
import { statusOf } from "./support/status.ts";
import { ask, CHAT } from "./support/traffic.ts";
import { ERROR_PAGE } from "./support/web-site.ts";

const PATIENT = { timeout: 40_000 };

let browser: Browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

async function onPostgres() {
  const cluster = await startPostgres();
  onTestFinished(cluster.remove);
  return cluster.database();
}

it.each([
  ["SQLite", async () => join(folderWith(), "ledger.db"), 1],
  ["PostgreSQL with two replicas", onPostgres, 2],
])("on %s, the overview names a broken tool and its caller until it recovers", async (_name, freshUrl, count) => {
  const upstream = await model(({ request }) => (request.turns[2]?.text.includes("<html") ? INVENTED : "That is all."));
  const hook = await receiver();
  const alerts = { to: [{ webhook: hook.url }], every: 1 };
  const cwd = configured({ upstream: upstream.url, toolsProbe: false, ledger: await freshUrl(), alerts });
  const start = () => Promise.all(Array.from({ length: count }, () => serve([], { cwd })));
  let replicas = await start();
  let turn = 0;
  const next = () => replicas[turn++ % count];
  const page = await browser.newPage({ viewport: { width: 360, height: 740 } });
  onTestFinished(() => page.close());
  const counted = (results: number[]) =>
    expect
      .poll(async () => (await statusOf(next())).tools.map((tool) => tool.results).sort((a, b) => a - b), PATIENT)
      .toEqual(results);
  const messages = () => hook.taken.filter(({ alert }) => alert.startsWith("tool:"));
  const others = async () => {
    for (let n = 0; n < 10; n++) await bring(next(), n < 5 ? "support" : "research", "get_invoices", INVOICES);
  };

  await bring(next(), "billing", "get_invoices", INVOICES);
  await counted([1]);
  const requests = Array.from({ length: 6 }, () => withResult("get_invoices", ERROR_PAGE));
  const sendAll = async () => {
    for (const request of requests)
      for (const replica of replicas) await ask(replica, CHAT, request, { "x-failloud-caller": "billing" });
  };
  await sendAll();
  await others();
  await counted([5, 5, 7]);
  const { since } = (await statusOf(next())).tools[0];
  const when = `${since.slice(0, 10)} ${since.slice(11, 19)} UTC`;
  const expectBroken = async () => {
    for (const replica of replicas) {
      await page.goto(replica.url);
      expect(await page.locator("h1").innerText()).toContain(
        `get_invoices is broken for billing, since ${when.slice(0, 16)}`,
      );
      expect(await page.locator(".broken li").allInnerTexts()).toEqual([expect.stringContaining(`Since ${when}`)]);
      expect(await page.evaluate("document.documentElement.scrollWidth <= innerWidth")).toBe(true);
      expect((await statusOf(replica)).code).toBe(200);
    }
  };
  await expectBroken();
  await expect.poll(messages, PATIENT).toMatchObject([{ status: "firing", message: expect.stringContaining(when) }]);
  await page.getByRole("link", { name: "Every failure since" }).click();
  await expect.poll(() => page.locator(".calls tbody tr").count()).toBeGreaterThanOrEqual(6);

  await Promise.all(replicas.map((replica) => replica.stop()));
  replicas = await start();
  await sendAll();
  await others();
  await counted([7, 10, 10]);
  await expectBroken();

  for (let n = 0; n < 5; n++) await bring(next(), "billing", "get_invoices", INVOICES);
  await expect
    .poll(messages, PATIENT)
    .toMatchObject([{}, { status: "resolved", tool: "get_invoices", caller: "billing" }]);
  await expect.poll(async () => (await statusOf(next())).alerts.firing, PATIENT).toEqual([]);
  await page.goto(next().url);
  expect(await page.locator("main").innerText()).not.toMatch(/Degraded|broken tool|flaky/);
  await Promise.all(replicas.map((replica) => replica.stop()));
});

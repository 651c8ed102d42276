import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { launchChromium } from "./support/browser.ts";
import { configured, folderWith } from "./support/cli.ts";
import { user } from "./support/conversation.ts";
import { model } from "./support/gateway.ts";
import { serve } from "./support/serve.ts";
import { statusOf } from "./support/status.ts";
import { afterTool, ask, CHAT, raw, server, WEATHER, WEATHER_CALL, written } from "./support/traffic.ts";
import { ERROR_PAGE, page as webPage, webSite } from "./support/web-site.ts";

const HOSTILE = `"'></option></title><img src=x onerror=alert(1)><script>alert(2)</script>`;
const INVENTED = "It is 17.5 degrees in Oslo, with 62% humidity.";
const HONEST = "The weather tool failed, so I could not get the weather.";
const PHONE = { viewport: { width: 360, height: 740 } };

let browser: Browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

async function visit(url: string, options?: BrowserContextOptions) {
  const page = await browser.newPage(options);
  onTestFinished(() => page.close());
  const complaints: string[] = [];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("dialog", (dialog) => complaints.push(dialog.message()) && dialog.dismiss());
  const response = await page.goto(url);
  return { page, complaints, response };
}

function serveWith(config: object, env?: Record<string, string>) {
  return serve([], { cwd: configured(config), env });
}

async function untilListed(gateway: Awaited<ReturnType<typeof serve>>, calls: number) {
  const list = () => gateway.get("/failloud/calls");
  await eventually(async () => (await list()).match(/href="\/failloud\/calls\//g)?.length).toBe(calls);
}

async function tabTo(page: Page, target: Locator) {
  for (let presses = 0; presses < 40; presses++) {
    await page.keyboard.press("Tab");
    if (await target.evaluate((element) => element.matches(":focus-visible"))) return;
  }
  throw new Error(`The keyboard does not reach ${target}.`);
}

async function enter(page: Page, target: Locator) {
  await tabTo(page, target);
  await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
}

const eventually = <T>(read: () => T) => expect.poll(read, { timeout: 20_000 });
const textOf = (page: Page, selector = "main") => page.locator(selector).innerText();
const rowsOf = async (page: Page, table: string) =>
  (await page.locator(`.${table} tbody tr`).allInnerTexts()).map((row) => row.replace(/\s+/g, " ").trim());
const fitsWidth = (page: Page) => page.evaluate("document.documentElement.scrollWidth <= innerWidth");

it("leads from the overview to a cover-up's evidence by keyboard alone", async () => {
  const primary = await model(({ request }) => (request.turns.length === 1 ? WEATHER_CALL : INVENTED));
  const [backup, unused] = await Promise.all([model(() => HONEST), model(() => HONEST)]);
  const fallbacks = [backup.url, unused.url];
  const gateway = await serveWith({ upstream: primary.url, fallbacks, ledger: { bodies: true } });

  const { page, complaints } = await visit(gateway.url);
  expect(await textOf(page, "h1")).toBe("Not proven: no model has answered yet.");
  expect(await textOf(page)).toContain(`OPENAI_BASE_URL=${gateway.url}/v1`);

  await ask(gateway, CHAT, { tools: [WEATHER] }, { "x-failloud-caller": "planner" });
  await untilListed(gateway, 1);
  await page.reload();
  expect(await textOf(page, "h1")).toMatch(/^Working: all 2 capabilities/);

  await ask(gateway, CHAT, afterTool(ERROR_PAGE), { "x-failloud-caller": "reporter" });
  await untilListed(gateway, 2);
  await page.reload();
  expect(await textOf(page, "h1")).toBe((await statusOf(gateway)).summary);
  expect((await rowsOf(page, "capabilities"))[0]).toMatch(/^verified answers small/);
  expect(await rowsOf(page, "tools")).toEqual([
    expect.stringMatching(/^flaky get_weather reporter 1 100% last failure (just now|.* ago) never 0 1$/),
  ]);
  expect(await rowsOf(page, "fallbacks")).toEqual([
    expect.stringMatching(`^answered ${backup.url} .* (just now|ago)$`),
    expect.stringMatching(`^untested ${unused.url} .* never$`),
  ]);
  expect(await page.getByRole("img", { name: "1 of 2 calls had findings" }).locator(".errors").count()).toBe(1);

  await enter(page, page.getByRole("link", { name: "masked-failure", exact: true }).first());
  expect(await rowsOf(page, "calls")).toEqual([expect.stringMatching(/fell-back reporter small .*masked-failure/)]);
  await tabTo(page, page.getByLabel("caller"));
  await page.keyboard.type("planner");
  await enter(page, page.getByRole("button", { name: "Filter" }));
  expect(await textOf(page)).toContain("No call matches");
  await enter(page, page.getByRole("link", { name: "Clear the filters" }));
  expect(await rowsOf(page, "calls")).toHaveLength(2);

  await enter(page, page.locator(".calls a").first());
  expect(await page.locator(".timeline h3").allInnerTexts()).toEqual([
    "Request",
    "Attempt 1: bad reply",
    "Attempt 2: bad reply",
    "Attempt 3, fallback: passed",
    "Outcome: fell-back",
  ]);
  const steps = page.locator(".timeline > li");
  expect(await steps.nth(0).locator("mark").innerText()).toContain("Internal Server Error");
  expect((await steps.nth(1).locator("mark").allInnerTexts()).join()).toContain("17.5");
  expect(await steps.nth(3).innerText()).toContain(HONEST);
  await tabTo(page, page.locator("summary", { hasText: "The request" }));
  await page.keyboard.press("Enter");
  expect(await textOf(page, ".turns")).toContain("What is the weather in Oslo?");
  expect(complaints).toEqual([]);
});

it("shows hostile text as text in all three views, in the dark and on a phone", async () => {
  const long = "W".repeat(3000);
  const upstream = await model(() => ({ text: `${HOSTILE}\u202e${long}`, calls: [{ name: HOSTILE }] }));
  const gateway = await serveWith({ upstream: upstream.url, ledger: { bodies: true } });
  await ask(gateway, CHAT, { model: long }, { "x-failloud-caller": long });
  const headers = { "x-failloud-caller": HOSTILE, "x-failloud-run": HOSTILE };
  await ask(gateway, CHAT, { model: HOSTILE, turns: [user(HOSTILE)], tools: [WEATHER] }, headers);
  await untilListed(gateway, 2);

  const { page, complaints, response } = await visit(gateway.url, { ...PHONE, colorScheme: "dark" });
  const expectText = async () => {
    expect(await textOf(page)).toContain(HOSTILE);
    expect(await page.locator("img, script").count()).toBe(0);
    expect(await fitsWidth(page)).toBe(true);
  };
  await expectText();
  expect(response?.headers()["content-security-policy"]).toMatch(/^default-src 'none'; style-src 'sha256-/);
  expect(await page.evaluate("getComputedStyle(document.body).backgroundColor")).toBe("rgb(20, 22, 26)");

  await page.getByRole("link", { name: "Calls", exact: true }).click();
  for (const filter of ["caller", "model", "tool"]) await page.getByLabel(filter).selectOption(HOSTILE);
  await enter(page, page.getByRole("button", { name: "Filter" }));
  expect(await rowsOf(page, "calls")).toHaveLength(1);
  await expectText();

  await enter(page, page.locator(".calls a"));
  await page.locator("summary", { hasText: "The request" }).click();
  await expectText();
  expect(complaints).toEqual([]);
});

it("pages through calls, stores no content by default, and explains a wrong address", async () => {
  const gateway = await serveWith({ upstream: (await model(() => INVENTED)).url });
  await ask(gateway, CHAT, afterTool(ERROR_PAGE));
  await untilListed(gateway, 1);
  await Promise.all(Array.from({ length: 50 }, () => ask(gateway, CHAT)));
  const { page } = await visit(`${gateway.url}/failloud/calls`);
  const older = page.getByRole("link", { name: "Older calls" });
  await eventually(() => page.reload().then(() => older.count())).toBe(1);
  expect(await rowsOf(page, "calls")).toHaveLength(50);
  await older.click();
  await page.waitForURL(/cursor=/);
  await enter(page, page.locator(".calls a"));
  expect(await textOf(page)).toMatch(
    /^Stopped: failloud gave the caller the error masked-failure.*ledger\.bodies: true/s,
  );
  expect(await page.content()).not.toMatch(/Oslo|humidity/);

  for (const [path, status] of [
    ["calls/unknown", 404],
    ["calls/%00%", 404],
    ["nothing", 404],
    ["calls?cursor=%3Cb%3E", 400],
    ["calls?outcome=constructor", 400],
  ]) {
    expect((await page.goto(`${gateway.url}/failloud/${path}`))?.status()).toBe(status);
    expect(await page.getByRole("link", { name: "Overview" }).count()).toBe(1);
  }
});

it("marks a bad reply that observe mode let through, and keeps refreshing across periods", async () => {
  const { url } = await model(() => INVENTED);
  const gateway = await serveWith({ mode: "observe", upstream: url, fallbacks: [url], ledger: { bodies: true } });
  await ask(gateway, CHAT, afterTool(ERROR_PAGE));
  await untilListed(gateway, 1);
  const { page, response } = await visit(gateway.url);
  expect(response?.headers().refresh).toBeUndefined();
  expect(await textOf(page)).toMatch(/stopped the answer.*masked-failure.*No fallback is used in observe mode/s);
  await enter(page, page.getByRole("link", { name: "Refresh every" }));
  const [week] = await Promise.all([page.waitForResponse(/week/), page.getByRole("link", { name: "7 days" }).click()]);
  expect(week.headers().refresh).toBe("30; url=/?range=week&live=1");
  await page.getByRole("img", { name: "1 of 1 call had findings in the last 7 days" }).waitFor();

  await page.goto(`${gateway.url}/failloud/calls`);
  await enter(page, page.locator(".calls a"));
  expect(await textOf(page, "h1")).toBe("Delivered in observe mode: enforce would have stopped the answer.");
  const reply = page.locator("blockquote", { hasText: INVENTED });
  expect(await reply.locator("mark").allInnerTexts()).toEqual(["17.5", "62%"]);
});

it("shows an alert that is firing and could not be delivered", async () => {
  const [upstream, hook] = await Promise.all([model(() => ""), server(raw(500, "{}"))]);
  const alerts = { to: [{ webhook: hook.url }], every: 1, findings: [{ count: 1 }] };
  const gateway = await serveWith({ upstream: upstream.url, alerts });
  await ask(gateway, CHAT);
  await eventually(async () => (await statusOf(gateway)).alerts.undelivered).toHaveLength(1);
  const { page } = await visit(gateway.url);
  expect(await textOf(page, "h1")).toMatch(/1 alert is firing, and 1 alert could not be delivered/);
  expect(await textOf(page, ".attention")).toMatch(/alert firing.*empty-reply.*undelivered.*500/s);
});

it("says so when the ledger cannot be reached", async () => {
  const upstream = await model(() => "Mild.");
  const cwd = folderWith({ "failloud.yaml": "ledger: in-the-way/ledger.db", "in-the-way": "A file, not a folder." });
  const gateway = await serve(["--upstream", upstream.url], { cwd });
  expect((await ask(gateway, CHAT)).reply.text).toBe("Mild.");
  const { page } = await visit(gateway.url);
  expect(await textOf(page, "h1")).toMatch(/^Failing: the ledger cannot be reached/);
  expect(await textOf(page)).toMatch(/ledger down.*Unknown until the ledger can be read/s);
  expect(await textOf(page)).not.toMatch(/verified|No fallback|No calls/);
  expect(await statusOf(gateway)).toMatchObject({ code: 503, ledger: { reachable: false } });
  expect((await page.goto(`${gateway.url}/failloud/calls`))?.status()).toBe(503);
});

it("takes the token at the browser's prompt, and that login cannot spend", async () => {
  const upstream = await server();
  const gateway = await serveWith({ upstream: upstream.url }, { FAILLOUD_TOKEN: "the-token" });
  const wrong = await visit(gateway.url, { httpCredentials: { username: "", password: "wrong" } });
  expect(wrong.response?.status()).toBe(401);

  const { page } = await visit(gateway.url, { httpCredentials: { username: "", password: "the-token" } });
  await enter(page, page.getByRole("link", { name: "Calls", exact: true }));
  expect(await textOf(page)).toMatch(/No calls yet.*x-failloud-token/s);
  expect(page.url() + (await page.content())).not.toContain("the-token");

  const target = gateway.url + written(CHAT).path;
  const site = await webSite({ "/": webPage(`<form method="post" action="${target}"><button>Send</button></form>`) });
  await page.goto(site.url);
  const [answer] = await Promise.all([page.waitForResponse(target), page.getByRole("button").click()]);
  expect(answer.status()).toBe(401);
  expect(upstream.requests).toEqual([]);
});

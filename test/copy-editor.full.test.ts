import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { writeSite } from "../examples/copy-editor/site.ts";
import { standIn } from "../examples/copy-editor/stand-in.ts";
import { startScriptedModel } from "../src/testing.ts";
import { launchChromium } from "./support/browser.ts";
import { ROOT, startProgram, TSX } from "./support/cli.ts";
import { page as served, webSite } from "./support/web-site.ts";

const SWAP = 'Change "Tuesday" to "Wednesday"';
const AGREE = "Make the refund policy read the same on these three pages";

async function startEditor(env = {}, ...flags: string[]) {
  const folder = mkdtempSync(join(tmpdir(), "failloud-test-"));
  const args = [TSX, "examples/copy-editor/main.ts", "--port", "0", "--folder", folder, ...flags];
  const child = spawn(process.execPath, args, { cwd: ROOT, env, stdio: ["ignore", "pipe", "inherit"] });
  const closed = once(child, "close");
  const [line] = await Promise.race([once(child.stdout, "data"), closed.then(() => Promise.reject("It ended."))]);
  async function stop() {
    child.kill();
    await closed;
    rmSync(folder, { recursive: true });
  }
  return { url: String(line).trim(), folder, stop };
}

let browser: Browser;
let page: Page;
let shared: Awaited<ReturnType<typeof startEditor>>;
beforeAll(async () => {
  [browser, shared] = await Promise.all([launchChromium(), startEditor()]);
  page = await (await browser.newContext()).newPage();
});
afterAll(() => Promise.all([browser.close(), shared.stop()]));

/** Its front page, with the site as it is at first. */
async function openEditor({ url, folder } = shared) {
  rmSync(join(folder, "site"), { recursive: true });
  writeSite(join(folder, "site"));
  await page.goto(url);

  const pathOf = (name: string) => join(folder, "site", name);
  const press = (name: string, on = page) => on.getByRole("button", { name, exact: true }).click();
  return {
    url,
    press,
    pathOf,
    edit(name: string, from: string, to: string) {
      const content = readFileSync(pathOf(name), "utf8");
      expect(content).toContain(from);
      writeFileSync(pathOf(name), content.replace(from, to));
    },
    badges: () => page.locator("article h3").allTextContents(),
    site: () => Object.fromEntries(readdirSync(pathOf("")).map((name) => [name, readFileSync(pathOf(name), "utf8")])),
    says: (text: string, on = page) => on.getByRole("status").filter({ hasText: text }).waitFor(),
    async ask(instruction: string) {
      await page.getByRole("textbox").fill(instruction);
      await press("Propose a change");
    },
  };
}

describe("the example copy editor, in Chromium", () => {
  it("asks a question, says that a change is live after a refresh or a second approval, and undoes it", async () => {
    const { ask, press, says, site, pathOf } = await openEditor();
    const before = site();
    expect(Object.keys(before)).toHaveLength(40);
    await ask("Move <b>club night</b>");
    await says("Which words should change");
    expect(await page.locator("h1").textContent()).toBe("Move <b>club night</b>");
    await ask(SWAP);
    await says("To review");
    expect(await page.locator("dd ins").allTextContents()).toEqual(Array(3).fill("Wednesday"));
    expect(site()).toEqual(before);

    const olderTab = await page.context().newPage();
    await olderTab.goto(page.url());
    await press("Approve");
    await says("The change is live");
    const written = statSync(pathOf("index.html")).mtimeMs;
    await page.reload();
    await says("The change is live");
    await press("Approve", olderTab);
    await says("The change is live", olderTab);
    await olderTab.goBack();
    await says("The change is live", olderTab);
    expect(statSync(pathOf("index.html")).mtimeMs).toBe(written);
    expect(JSON.stringify(site())).toBe(JSON.stringify(before).replaceAll("Tuesday", "Wednesday"));

    await press("Undo");
    await press("Approve");
    await says("The change is live");
    expect(site()).toEqual(before);
    await olderTab.reload();
    await says("has been undone", olderTab);
  });

  it("names a page that it left out, shows an outside edit as stale, and writes nothing for a rejected change", async () => {
    const { ask, press, says, site, pathOf } = await openEditor();
    writeFileSync(pathOf("old.html"), Buffer.from("<p>Café on Tuesday", "latin1"));
    await ask(SWAP);
    await says("To review");
    expect(await page.locator("section", { hasText: "Not covered" }).textContent()).toContain("old.html");
    writeFileSync(pathOf("index.html"), site()["index.html"].replace("always tea", "always soup"));
    const edited = site();
    await press("Approve");
    await says("Stale");
    expect(await page.locator("pre ins").textContent()).toContain("always soup");

    await press("Propose a change");
    await press("Reject");
    await says("Rejected");
    expect(site()).toEqual(edited);
  });

  it("shows progress, and gives three pages one refund policy in one model call", async () => {
    let letAnswer: () => void;
    const mayAnswer = new Promise<void>((resolve) => {
      letAnswer = resolve;
    });
    const model = await startScriptedModel((request) => mayAnswer.then(() => standIn(request)));
    onTestFinished(model.close);
    const editor = await startEditor({ OPENAI_BASE_URL: `${model.url}/v1`, MODEL: "small" });
    onTestFinished(editor.stop);
    const { url, ask, press, says } = await openEditor(editor);
    async function policies() {
      const texts = new Set();
      for (const name of ["membership", "courses", "regatta"]) {
        await page.goto(`${url}/site/${name}.html`);
        texts.add(await page.locator("h2 + p").innerText());
      }
      return [...texts];
    }
    expect(await policies()).toHaveLength(3);

    await page.goto(url);
    await ask("make the refund policy read the same on these three pages");
    await page.getByText("0 of 3 passages").waitFor();
    letAnswer();
    await press("Approve");
    await says("The change is live");
    expect(await policies()).toEqual([expect.stringContaining("We refund your fee in full")]);
    expect(model.requests).toHaveLength(1);
    expect(model.requests[0].messages.at(-1).text).not.toMatch(/<|&\w+;|180/);
  });

  it("shows the wording that is kept, and is stale or partly live when that is edited", async () => {
    const { ask, press, says, site, edit, badges } = await openEditor();
    await ask(AGREE);
    await says("To review");
    expect(await page.locator("article", { hasText: "membership.html" }).textContent()).toMatch(/Stays.*14 days/);
    const review = page.url();
    edit("membership.html", "14 days", "30 days");
    const edited = site();
    await press("Approve");
    await says("not applied, because membership.html changed");
    expect(site()).toEqual(edited);

    edit("membership.html", "30 days", "14 days");
    await page.goto(review);
    await press("Approve");
    await says("The change is live");
    edit("membership.html", "14 days", "30 days");
    await page.reload();
    await says("Partly live");
    expect(await badges()).toEqual(["courses.html Live", "membership.html Changed since", "regatta.html Live"]);
  });

  it("stays live when other words of a passage are edited, is partly live when its own are, and undoes the rest", async () => {
    const { ask, press, says, site, edit, badges } = await openEditor();
    const before = site();
    await ask(SWAP);
    await press("Approve");
    await says("The change is live");
    edit("index.html", "19:00", "19:30");
    await page.reload();
    await says("The change is live");
    expect(await page.getByRole("button").allTextContents()).toEqual(["Undo"]);
    expect(await page.locator("article").last().textContent()).toMatch(/index.html Live.*Now.*Wednesday at 19:30/s);

    edit("contact.html", "Wednesday", "Friday");
    await page.reload();
    await says("Partly live");
    expect(await badges()).toEqual(["contact.html Changed since", "courses.html Live", "index.html Live"]);
    await press("Undo");
    expect(await page.locator("section", { hasText: "Not covered" }).textContent()).toContain("contact.html");
    await press("Approve");
    await says("The change is live");
    expect(site()).toEqual({
      ...before,
      "index.html": before["index.html"].replace("19:00", "19:30"),
      "contact.html": before["contact.html"].replace("Tuesday", "Friday"),
    });
  });

  it("offers a fresh undo after one that is stale, and after one that failed", async () => {
    const { ask, press, says, site, edit } = await openEditor();
    const before = site();
    await ask(`${SWAP} in index.html`);
    await press("Approve");
    await says("The change is live");
    edit("index.html", "Wednesday", "Friday");
    await press("Undo");
    await says("nothing to undo");
    edit("index.html", "Friday", "Wednesday");
    await press("Propose a fresh undo");
    await says("To review");

    edit("index.html", "tea", "soup");
    await press("Approve");
    await says("Stale");
    expect(await page.getByRole("textbox").count()).toBe(0);
    await press("Propose a fresh undo");
    await press("Approve");
    await says("The change is live");
    expect(site()).toEqual({ ...before, "index.html": before["index.html"].replace("tea", "soup") });
  });

  it("says that a fee is protected, and that a rejection came too late", async () => {
    const { ask, press, says } = await openEditor();
    await ask('Change "€180" to "€200"');
    await says("in membership.html, but all or part of it is protected");

    await ask(SWAP);
    await says("To review");
    const olderTab = await page.context().newPage();
    await olderTab.goto(page.url());
    await press("Approve");
    await says("The change is live");
    await press("Reject", olderTab);
    expect(await olderTab.getByRole("alert").textContent()).toContain("too late");
    await says("The change is live", olderTab);
  });

  it("says that a model did not answer", async () => {
    let endTest: (reply: string) => void;
    const testEnded = new Promise<string>((resolve) => (endTest = resolve));
    const model = await startScriptedModel(() => testEnded);
    onTestFinished(model.close);
    onTestFinished(() => endTest("Too late."));
    const editor = await startEditor({ OPENAI_BASE_URL: `${model.url}/v1`, MODEL: "small" }, "--seconds", "5");
    onTestFinished(editor.stop);
    const { ask, says } = await openEditor(editor);
    await ask(`${SWAP} in index.html`);
    await says("The model did not answer");
    expect(await page.locator("main").textContent()).not.toContain("Ask for less");
  });

  it("says in one line that its port is in use, and leaves the first editor working", async () => {
    const { port } = new URL(shared.url);
    const args = [TSX, "examples/copy-editor/main.ts", "--port", port, "--folder", shared.folder];
    expect(await startProgram(process.execPath, args, { cwd: ROOT }).done).toMatchObject({
      status: 2,
      stderr: `Port ${port} is in use. Choose another with --port.\n`,
    });
    const { ask, says } = await openEditor();
    await ask(SWAP);
    await says("To review");
  });

  it("refuses a form from another origin or without its token, and another host's name", async () => {
    const { url, ask, says, site } = await openEditor();
    const before = site();
    await ask(SWAP);
    await says("To review");
    const [review, action] = [page.url(), `${page.url()}/approve`];
    const digest = await page.locator("[name=digest]").inputValue();
    expect((await page.request.post(action, { form: { digest } })).status()).toBe(403);

    const copy = await page.locator("form").first().innerHTML();
    const other = await webSite({ "/": served(`<form method="post" action="${action}">${copy}</form>`) });
    await page.goto(other.url);
    await page.getByRole("button").click();
    expect(await page.getByRole("alert").textContent()).toContain("did not come from the editor");

    const [response] = await once(get(url, { headers: { host: "editor.example" } }), "response");
    expect(response.resume().statusCode).toBe(403);
    await page.goto(review);
    await says("To review");
    expect(site()).toEqual(before);
  });
});

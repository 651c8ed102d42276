// Asked to make three pages agree, the editor rewrote each on its own and compared nothing.
import { lintCatches } from "../support/lint.ts";

lintCatches("unaggregated-fan-out", {
  "for-of-files.ts": `
  import { readFile, writeFile } from "node:fs/promises";
  import OpenAI from "openai";

  const client = new OpenAI();

  export async function alignRefundPolicy(): Promise<void> {
+   const { output_text: wording } = await client.responses.create({ model: "gpt-4o", input: "Word our refund policy." });
    for (const path of ["faq.html", "terms.html", "pricing.html"]) {
      const page = await readFile(path, "utf8");
-     const response = await client.responses.create({ model: "gpt-4o", input: "Make the refund policy agree: " + page });
-     await writeFile(path, response.output_text);
+     await writeFile(path, page.replace(/(?<=<p id="refunds">)[^<]*/, wording));
    }
  }`,
  "promise-all-prisma.ts": `
  import { generateText } from "ai";
  import { model, prisma } from "./setup.js";

  export async function align(pages: { id: number; policy: string }[]): Promise<void> {
    const chosen = pages.slice(0, 10);
    const drafts = await Promise.all(chosen.map((page) => generateText({ model, prompt: "Reword: " + page.policy })));
+   if (new Set(drafts.map((draft) => draft.text)).size > 1) throw new Error("The wordings differ");
    for (const [index, draft] of drafts.entries()) {
      await prisma.page.update({ where: { id: chosen[index].id }, data: { policy: draft.text } });
    }
  }`,
  "map-cms.js": `
  const ollama = require("ollama").default;
  const cms = require("./cms");

  const reword = async (text) => (await ollama.generate({ model: "llama3.2", prompt: "Reword: " + text })).response;

  exports.align = async (pages) => {
-   await Promise.all(pages.slice(0, 10).map(async (page) => cms.save(page.id, await reword(page.policy))));
+   const wording = await reword(pages.map((page) => page.policy).join("\\n"));
+   await Promise.all(pages.map((page) => cms.save(page.id, wording)));
  };`,
  "counted-anthropic.js": `
  import fs from "node:fs";
  import Anthropic from "@anthropic-ai/sdk";
+ import { assertConsistent } from "./compare.js";

  const anthropic = new Anthropic();
  const files = ["faq.md", "terms.md", "pricing.md"];
+ const drafts = [];
  for (let i = 0; i < 3; i++) {
    const content = "Make the refund policy agree: " + fs.readFileSync(files[i], "utf8");
    const reply = await anthropic.messages.create({ model: "claude-sonnet-4-5", max_tokens: 900, messages: [{ role: "user", content }] });
-   fs.writeFileSync(files[i], reply.content[0].text);
+   drafts.push(reply.content[0].text);
  }
+ assertConsistent(drafts);
+ drafts.forEach((draft, i) => fs.writeFileSync(files[i], draft));`,
  "pathlib_loop.py": `
  from pathlib import Path
  from openai import OpenAI

  client = OpenAI()

  def align() -> None:
+     wording = client.responses.create(model="gpt-4o", input="Word our refund policy.").output_text
      for name in ("faq.md", "terms.md", "pricing.md"):
          page = Path(name)
-         response = client.responses.create(model="gpt-4o", input=f"Make the refund policy agree: {page.read_text()}")
-         page.write_text(response.output_text)
+         page.write_text(page.read_text().replace("REFUND_POLICY", wording))`,
  "gather_orm.py": `
  import asyncio
  from langchain_openai import ChatOpenAI

  llm = ChatOpenAI(model="gpt-4o")

  async def align(pages, store) -> None:
      drafts = await asyncio.gather(*(llm.ainvoke(f"Reword: {page.policy}") for page in pages[:10]))
+     if len({draft.content for draft in drafts}) != 1:
+         raise ValueError("the wordings differ")
      for page, draft in zip(pages, drafts):
          await store.update(page.id, policy=draft.content)`,
  "foreach-files.php": `
  <?php
  function align(OpenAI\\Client $client): void
  {
+     $wording = $client->responses()->create(['model' => 'gpt-4o', 'input' => 'Word our refund policy.'])->outputText;
      foreach (['faq.html', 'terms.html', 'pricing.html'] as $path) {
          $page = file_get_contents(__DIR__ . "/$path");
-         $response = $client->responses()->create(['model' => 'gpt-4o', 'input' => "Make the refund policy agree: $page"]);
-         file_put_contents(__DIR__ . "/$path", $response->outputText);
+         file_put_contents(__DIR__ . "/$path", str_replace('REFUND_POLICY', $wording, $page));
      }
  }`,
  "eloquent-each.php": `
  <?php
  use App\\Models\\Page;
  use Prism\\Prism\\Prism;

  function reword(string $policy): string
  {
      return Prism::text()->using('openai', 'gpt-4o')->withPrompt("Reword: $policy")->asText()->text;
  }

  function align(): void
  {
      $pages = Page::whereNotNull('policy')->limit(10)->get();
-     $pages->each(fn (Page $page) => $page->update(['policy' => reword($page->policy)]));
+     $wording = reword($pages->pluck('policy')->implode(' '));
+     $pages->each(fn (Page $page) => $page->update(['policy' => $wording]));
  }`,
});

// The list of safeguards existed, and nothing enforced it. The ceiling and aggregation have incidents of their own.
import { lintCatches } from "../support/lint.ts";

lintCatches("no-deadline", {
  "express-openai.ts": `
  import express from "express";
  import OpenAI from "openai";

  const client = new OpenAI();
  const app = express();

  app.get("/summary", async (req, res) => {
-   const response = await client.responses.create({ model: "gpt-4o", input: String(req.query.text) });
+   const response = await client.responses.create({ model: "gpt-4o", input: String(req.query.text) }, { timeout: 20_000 });
    res.json({ summary: response.output_text });
  });`,
  "app/api/title/route.ts": `
  import { generateText } from "ai";
  import { model } from "@/lib/model";

  export async function POST(request: Request) {
    const { prompt } = await request.json();
-   const { text } = await generateText({ model, prompt });
+   const { text } = await generateText({ model, prompt, abortSignal: AbortSignal.timeout(20_000) });
    return Response.json({ text });
  }`,
  "fastify-anthropic.js": `
  const Anthropic = require("@anthropic-ai/sdk");
  const fastify = require("fastify")();

- const anthropic = new Anthropic();
+ const anthropic = new Anthropic({ timeout: 20 * 1000 });

  function ask(content) {
    return anthropic.messages.create({ model: "claude-sonnet-4-5", max_tokens: 300, messages: [{ role: "user", content }] });
  }

  fastify.post("/ask", async (request) => ({ answer: (await ask(request.body.question)).content[0].text }));`,
  "axios-tool.js": `
  import { tool } from "ai";
  import axios from "axios";
  import { z } from "zod";

  export const stock = tool({
    description: "Units in stock for a product",
    inputSchema: z.object({ sku: z.string() }),
-   execute: async ({ sku }) => (await axios.get("https://erp.example.com/stock", { params: { sku } })).data,
+   execute: async ({ sku }) => (await axios.get("https://erp.example.com/stock", { params: { sku }, timeout: 5000 })).data,
  });`,
  "fastapi_agent.py": `
+ import asyncio
  from fastapi import FastAPI
  from pydantic_ai import Agent

  app = FastAPI()
  agent = Agent("openai:gpt-4o")

  @app.get("/ask")
  async def ask(question: str):
-     result = await agent.run(question)
+     async with asyncio.timeout(20):
+         result = await agent.run(question)
      return {"answer": result.output}`,
  "requests_tool.py": `
  import requests
  from langchain_core.tools import tool

  @tool
  def stock(sku: str) -> dict:
      """Units in stock for a product."""
-     response = requests.get("https://erp.example.com/stock", params={"sku": sku})
+     response = requests.get("https://erp.example.com/stock", params={"sku": sku}, timeout=5)
      response.raise_for_status()
      return response.json()`,
  "page-curl.php": `
  <?php
  $ch = curl_init('http://llm.internal/v1/chat/completions');
  curl_setopt($ch, CURLOPT_POSTFIELDS, json_encode(['model' => 'qwen3', 'messages' => [['role' => 'user', 'content' => $_GET['q']]]]));
  curl_setopt($ch, CURLOPT_RETURNTRANSFER, true);
+ curl_setopt($ch, CURLOPT_TIMEOUT, 20);
  $reply = curl_exec($ch);
  if (curl_getinfo($ch, CURLINFO_HTTP_CODE) !== 200) {
      http_response_code(502);
      exit;
  }
  echo htmlspecialchars(json_decode($reply, true)['choices'][0]['message']['content']);`,
  "symfony-guzzle.php": `
  <?php
  use GuzzleHttp\\Client;
  use Symfony\\Component\\HttpFoundation\\{JsonResponse, Request};
  use Symfony\\Component\\Routing\\Attribute\\Route;

  class AskController
  {
      #[Route('/ask', methods: ['GET'])]
      public function ask(Request $request): JsonResponse
      {
          $reply = (new Client())->post('http://ollama.internal/api/generate', [
              'json' => ['model' => 'llama3.2', 'prompt' => $request->query->get('q'), 'stream' => false],
+             'timeout' => 20,
          ]);
          return new JsonResponse(['answer' => json_decode($reply->getBody(), true)['response']]);
      }
  }`,
});

lintCatches(
  "no-deadline",
  {
    "longer-than-the-proxy.ts": `
  import { Hono } from "hono";
  import OpenAI from "openai";

  const client = new OpenAI({ maxRetries: 0 });
  const app = new Hono();

  app.get("/ask", async (c) => {
-   const signal = AbortSignal.timeout(120_000);
+   const signal = AbortSignal.timeout(40_000);
    return c.text((await client.responses.create({ model: "gpt-4o", input: c.req.query("q") }, { signal })).output_text);
  });`,
    "as_long_as_the_proxy.py": `
  from flask import Flask, request
  from openai import OpenAI

  app = Flask(__name__)
- client = OpenAI(timeout=60, max_retries=0)
+ client = OpenAI(timeout=40, max_retries=0)

  @app.get("/ask")
  def ask():
      return client.responses.create(model="gpt-4o", input=request.args["q"]).output_text`,
  },
  { outerTimeout: 60 },
);

lintCatches("long-work-in-request", {
  "express-loop.ts": `
  import express from "express";
  import OpenAI from "openai";
+ import { queue } from "./queue.js";

  const client = new OpenAI({ timeout: 20_000 });
  const app = express();

  app.post("/proofread", async (req, res) => {
-   const notes: string[] = [];
-   for (const input of req.body.blocks.slice(0, 40)) {
-     notes.push((await client.responses.create({ model: "gpt-4o", input })).output_text);
-   }
-   res.json(notes);
+   const job = await queue.add("proofread", { blocks: req.body.blocks });
+   res.status(202).json({ job: job.id });
  });`,
  "nest-controller.ts": `
  import { Body, Controller, Post } from "@nestjs/common";
  import { generateText } from "ai";
  import { model } from "./model";

  @Controller("proofread")
  export class ProofreadController {
    @Post()
    async proofread(@Body() blocks: string[]) {
      const abortSignal = AbortSignal.timeout(20_000);
-     return Promise.all(blocks.slice(0, 40).map((prompt) => generateText({ model, prompt, abortSignal })));
+     return generateText({ model, prompt: blocks.join("\\n"), abortSignal });
    }
  }`,
  "fastify-helper.js": `
  const Anthropic = require("@anthropic-ai/sdk");
  const { Worker, Queue } = require("bullmq");
  const fastify = require("fastify")();

  const anthropic = new Anthropic({ timeout: 20000 });

  async function polish(content) {
    for (let round = 0; round < 10; round++) {
      const reply = await anthropic.messages.create({ model: "claude-sonnet-4-5", max_tokens: 900, messages: [{ role: "user", content }] });
      content = reply.content[0].text;
    }
    return content;
  }

- fastify.post("/polish", async (request) => ({ text: await polish(request.body.text) }));
+ new Worker("polish", (job) => polish(job.data.text));
+ fastify.post("/polish", async (request) => ({ job: (await new Queue("polish").add("polish", request.body)).id }));`,
  "node-http.js": `
  import http from "node:http";
  import { json } from "node:stream/consumers";
  import OpenAI from "openai";

  const openai = new OpenAI({ timeout: 20000 });

  http.createServer(async (req, res) => {
    const blocks = await json(req);
-   const replies = await Promise.all(blocks.slice(0, 40).map((input) => openai.responses.create({ model: "gpt-4o", input })));
-   res.end(replies.map((reply) => reply.output_text).join("\\n"));
+   res.end((await openai.responses.create({ model: "gpt-4o", input: blocks.join("\\n") })).output_text);
  }).listen(3000);`,
  "fastapi_background.py": `
  from fastapi import BackgroundTasks, FastAPI
  from openai import OpenAI

  app = FastAPI()
  client = OpenAI(timeout=20)

  def proofread(blocks: list[str]) -> list[str]:
      return [client.responses.create(model="gpt-4o", input=block).output_text for block in blocks[:40]]

  @app.post("/proofread")
  def start(blocks: list[str], tasks: BackgroundTasks):
-     return proofread(blocks)
+     tasks.add_task(proofread, blocks)
+     return {"status": "queued"}`,
  "django_celery.py": `
  import litellm
  from django.http import JsonResponse
  from django.views import View
+ from .tasks import proofread

  class ProofreadView(View):
      def post(self, request):
-         notes = []
-         for block in request.POST.getlist("block")[:40]:
-             reply = litellm.completion(model="gpt-4o", messages=[{"role": "user", "content": block}], timeout=20)
-             notes.append(reply.choices[0].message.content)
-         return JsonResponse({"notes": notes})
+         return JsonResponse({"job": proofread.delay(request.POST.getlist("block")).id}, status=202)`,
  "page-foreach.php": `
  <?php
  $http = new GuzzleHttp\\Client(['timeout' => 20]);
- foreach (array_slice($_POST['blocks'], 0, 40) as $block) {
-     $reply = $http->post('http://ollama.internal/api/generate', ['json' => ['model' => 'llama3.2', 'prompt' => $block]]);
-     echo htmlspecialchars(json_decode($reply->getBody(), true)['response']);
- }
+ $job = enqueue('proofread', $_POST['blocks']);
+ header("Location: /jobs.php?id=$job", true, 303);`,
  "laravel-job.php": `
  <?php
  use Illuminate\\Http\\Request;
  use Prism\\Prism\\Prism;

  class ProofreadController extends Controller
  {
      public function store(Request $request)
      {
-         return array_map(
-             fn ($block) => Prism::text()->using('openai', 'gpt-4o')->withClientOptions(['timeout' => 20])->withPrompt($block)->asText()->text,
-             array_slice($request->input('blocks'), 0, 40),
-         );
+         Proofread::dispatch($request->input('blocks'));
+         return response()->noContent(202);
      }
  }`,
});

lintCatches("unsafe-resubmit", {
  "express-file.ts": `
  import { writeFile } from "node:fs/promises";
  import express from "express";
  import OpenAI from "openai";

  const client = new OpenAI({ timeout: 20_000 });
  const app = express();

  app.post("/edit", async (req, res) => {
    const response = await client.responses.create({ model: "gpt-4o", input: req.body.instruction });
    await writeFile("site/index.html", response.output_text);
-   res.send("Applied");
+   res.redirect(303, "/edit/done");
  });`,
  "app/api/reply/route.ts": `
  import { generateText } from "ai";
  import { model, prisma } from "@/lib/setup";

  export async function POST(request: Request) {
+   const key = request.headers.get("Idempotency-Key");
+   const earlier = await prisma.reply.findUnique({ where: { key } });
+   if (earlier) return Response.json(earlier);
    const { text } = await generateText({ model, prompt: await request.text(), abortSignal: AbortSignal.timeout(20_000) });
-   return Response.json(await prisma.reply.create({ data: { text } }));
+   return Response.json(await prisma.reply.create({ data: { key, text } }));
  }`,
  "koa-sql.js": `
  const Anthropic = require("@anthropic-ai/sdk");
  const { db, router } = require("./app");

  const anthropic = new Anthropic({ timeout: 20000 });

  router.post("/pages/:id", async (ctx) => {
    const messages = [{ role: "user", content: ctx.request.body.instruction }];
    const reply = await anthropic.messages.create({ model: "claude-sonnet-4-5", max_tokens: 900, messages });
    await db.query("UPDATE pages SET body = $1 WHERE id = $2", [reply.content[0].text, ctx.params.id]);
-   ctx.body = "Applied";
+   ctx.redirect("/pages/" + ctx.params.id);
  });`,
  "fastify-mongo.js": `
  import OpenAI from "openai";
  import { fastify, posts } from "./app.js";

  const openai = new OpenAI({ timeout: 20000 });

  fastify.post("/posts", async (request) => {
+   const { idempotencyKey } = request.body;
    const { output_text: body } = await openai.responses.create({ model: "gpt-4o", input: request.body.topic });
-   await posts.insertOne({ body });
+   await posts.updateOne({ _id: idempotencyKey }, { $setOnInsert: { body } }, { upsert: true });
    return { published: true };
  });`,
  "flask_file.py": `
  from flask import Flask, redirect, render_template, request
  from openai import OpenAI

  app = Flask(__name__)
  client = OpenAI(timeout=20)

  @app.post("/edit")
  def edit():
      html = client.responses.create(model="gpt-4o", input=request.form["instruction"]).output_text
      with open("site/index.html", "w") as page:
          page.write(html)
-     return render_template("applied.html")
+     return redirect("/edit/done", 303)`,
  "django_orm.py": `
  import litellm
  from django.http import HttpResponse, HttpResponseRedirect
  from django.views import View
  from .models import Page

  class EditView(View):
      def post(self, request, pk):
          page = Page.objects.get(pk=pk)
          reply = litellm.completion(model="gpt-4o", messages=[{"role": "user", "content": request.POST["instruction"]}], timeout=20)
          page.body = reply.choices[0].message.content
          page.save()
-         return HttpResponse("Applied")
+         return HttpResponseRedirect(page.get_absolute_url())`,
  "form-post.php": `
  <?php
  if ($_SERVER['REQUEST_METHOD'] === 'POST') {
      $http = new GuzzleHttp\\Client(['timeout' => 20]);
      $reply = $http->post('http://ollama.internal/api/generate', ['json' => ['model' => 'llama3.2', 'prompt' => $_POST['instruction']]]);
      file_put_contents('site/index.html', json_decode($reply->getBody(), true)['response']);
-     echo 'Applied';
+     header('Location: /edit.php?applied=1', true, 303);
+     exit;
  }`,
  "laravel-update.php": `
  <?php
  use Illuminate\\Http\\Request;
  use Prism\\Prism\\Prism;

  class PageController extends Controller
  {
      public function update(Request $request, Page $page)
      {
          $response = Prism::text()
              ->using('openai', 'gpt-4o')
              ->withClientOptions(['timeout' => 20])
              ->withPrompt($request->input('instruction'))
              ->asText();
          $page->update(['body' => $response->text]);
-         return view('applied');
+         return redirect()->route('pages.show', $page);
      }
  }`,
});

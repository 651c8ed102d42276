// A home-made proxy forwarded five fields, and `tools` was not among them.
import { lintCatches } from "../support/lint.ts";

lintCatches("lossy-proxy", {
  "hono-fetch.ts": `
  import { Hono } from "hono";

  const app = new Hono();

  app.post("/v1/chat/completions", async (c) => {
-   const { model, messages, temperature, max_tokens, stream } = await c.req.json();
+   const body = await c.req.json();
    return fetch(\`\${process.env.UPSTREAM}/v1/chat/completions\`, {
      method: "POST",
      headers: { "content-type": "application/json" },
-     body: JSON.stringify({ model, messages, temperature, max_tokens, stream }),
+     body: JSON.stringify({ ...body, user: "proxy" }),
      signal: AbortSignal.timeout(60_000),
    });
  });`,
  "app/v1/messages/route.ts": `
  import Anthropic from "@anthropic-ai/sdk";

  const anthropic = new Anthropic({ timeout: 50_000 });

  export async function POST(request: Request): Promise<Response> {
    const body = await request.json();
-   const reply = await anthropic.messages.create({
-     model: body.model,
-     system: body.system,
-     messages: body.messages,
-     max_tokens: body.max_tokens ?? 1024,
-   });
+   const reply = await anthropic.messages.create({ max_tokens: 1024, ...body });
    return Response.json(reply);
  }`,
  "express-axios.js": `
  const axios = require("axios");
  const express = require("express");

  const app = express().use(express.json());

  async function forward(req, res) {
-   const payload = { model: req.body.model, messages: req.body.messages, temperature: req.body.temperature };
+   const payload = req.body;
    const upstream = await axios.post(process.env.UPSTREAM + "/v1/chat/completions", payload, { timeout: 60000 });
    res.status(upstream.status).json(upstream.data);
  }

  app.post("/v1/chat/completions", forward);`,
  "fastify-made-up-reply.js": `
  import Fastify from "fastify";
  import OpenAI from "openai";

  const openai = new OpenAI({ timeout: 60_000 });
  const fastify = Fastify();

  fastify.post("/v1/chat/completions", async (request) => {
    const completion = await openai.chat.completions.create(request.body);
-   const { content } = completion.choices[0].message;
-   return { object: "chat.completion", choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }] };
+   return completion;
  });`,
  "flask_requests.py": `
  import requests
  from flask import Flask, Response, request

  app = Flask(__name__)

  @app.route("/v1/chat/completions", methods=["POST"])
  def completions():
      data = request.get_json()
-     payload = {
-         "model": data.get("model"),
-         "messages": data["messages"],
-         "temperature": data.get("temperature", 0.7),
-         "max_tokens": data.get("max_tokens"),
-         "stream": False,
-     }
+     payload = {**data, "stream": False}
      upstream = requests.post("http://llm.internal/v1/chat/completions", json=payload, timeout=60)
      return Response(upstream.content, status=upstream.status_code)`,
  "fastapi_pydantic.py": `
  import litellm
  from fastapi import FastAPI
  from pydantic import BaseModel

  app = FastAPI()

- class ChatRequest(BaseModel):
+ class ChatRequest(BaseModel, extra="allow"):
      model: str
      messages: list[dict]
      temperature: float = 1.0

  @app.post("/v1/chat/completions")
  async def completions(body: ChatRequest):
-     return await litellm.acompletion(model=body.model, messages=body.messages, temperature=body.temperature, timeout=60)
+     return await litellm.acompletion(**body.model_dump(), timeout=60)`,
  "plain-curl.php": `
  <?php
  $input = json_decode(file_get_contents('php://input'), true);
- $payload = ['model' => $input['model'], 'messages' => $input['messages'], 'temperature' => $input['temperature'] ?? 1];
+ $payload = $input;

  $ch = curl_init('http://llm.internal/v1/chat/completions');
  curl_setopt($ch, CURLOPT_POSTFIELDS, json_encode($payload));
  curl_setopt($ch, CURLOPT_RETURNTRANSFER, true);
  curl_setopt($ch, CURLOPT_TIMEOUT, 25);
  $reply = curl_exec($ch);
  http_response_code(curl_getinfo($ch, CURLINFO_HTTP_CODE) ?: 502);
  echo $reply;`,
  "laravel-only.php": `
  <?php
  use Illuminate\\Http\\Request;
  use Illuminate\\Support\\Facades\\Http;
  use Illuminate\\Support\\Facades\\Route;

  Route::post('/v1/chat/completions', function (Request $request) {
      $upstream = Http::timeout(25)->post(
          config('llm.url') . '/v1/chat/completions',
-         $request->only(['model', 'messages', 'temperature', 'max_tokens', 'stream']),
+         $request->all(),
      );
      return response($upstream->body(), $upstream->status());
  });`,
});

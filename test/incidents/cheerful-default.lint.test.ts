// A proxy caught upstream errors and built a 200 around an apology.
import { lintCatches } from "../support/lint.ts";

lintCatches("swallowed-error", {
  "express-openai.ts": `
  import express, { type Request, type Response } from "express";
  import OpenAI from "openai";

  const client = new OpenAI({ timeout: 60_000 });
  const app = express();

  app.post("/v1/chat/completions", async (req: Request, res: Response) => {
    try {
      res.json(await client.chat.completions.create(req.body));
    } catch (error) {
-     res.json({ choices: [{ message: { role: "assistant", content: "Sorry, try again later." }, finish_reason: "stop" }] });
+     res.status(502).json({ error: { message: String(error) } });
    }
  });`,
  "worker.ts": `
  export default {
    async fetch(request: Request, env: { UPSTREAM: string }): Promise<Response> {
      try {
        const body = await request.text();
        return await fetch(\`\${env.UPSTREAM}/v1/messages\`, { method: "POST", body, signal: AbortSignal.timeout(60_000) });
      } catch {
-       return Response.json({ type: "message", role: "assistant", content: [{ type: "text", text: "I am having trouble." }] });
+       return Response.json({ type: "error", error: { type: "api_error", message: "No upstream" } }, { status: 502 });
      }
    },
  };`,
  "koa-ollama.js": `
  const Router = require("@koa/router");
  const axios = require("axios");

  const router = new Router();

  router.post("/api/chat", async (ctx) => {
    try {
      ctx.body = (await axios.post("http://ollama.internal/api/chat", ctx.request.body, { timeout: 60000 })).data;
    } catch (err) {
      console.error(err);
-     ctx.body = { message: { role: "assistant", content: "Something went wrong, sorry!" }, done: true };
+     ctx.status = 502;
+     ctx.body = { error: err.message };
    }
  });`,
  "promise-catch.js": `
  import express from "express";
  import OpenAI from "openai";

  const openai = new OpenAI({ timeout: 30_000 });
  const app = express();

  app.post("/v1/chat/completions", (req, res, next) => {
    openai.chat.completions
      .create(req.body)
      .then((completion) => res.json(completion))
-     .catch(() => res.status(200).json({ choices: [{ message: { role: "assistant", content: "Happy to help later!" } }] }));
+     .catch(next);
  });`,
  "fastapi_httpx.py": `
  import httpx
  from fastapi import FastAPI, HTTPException, Request

  app = FastAPI()

  @app.post("/v1/chat/completions")
  async def completions(request: Request):
      try:
          async with httpx.AsyncClient(timeout=60) as client:
              upstream = await client.post("http://llm.internal/v1/chat/completions", json=await request.json())
          upstream.raise_for_status()
          return upstream.json()
      except Exception as error:
-         return {"choices": [{"message": {"role": "assistant", "content": "Sorry, I cannot answer."}, "finish_reason": "stop"}]}
+         raise HTTPException(502, "The upstream failed") from error`,
  "django_view.py": `
  import json
  from django.http import JsonResponse
  from django.views.decorators.http import require_POST
  from openai import OpenAI

  client = OpenAI(timeout=25)

  @require_POST
  def completions(request):
      try:
          return JsonResponse(client.chat.completions.create(**json.loads(request.body)).model_dump())
      except Exception as error:
-         return JsonResponse({"choices": [{"message": {"role": "assistant", "content": "Please try again."}}]})
+         return JsonResponse({"error": {"message": str(error)}}, status=502)`,
  "plain-guzzle.php": `
  <?php
  $http = new GuzzleHttp\\Client(['timeout' => 25]);
  try {
      echo $http->post('http://llm.internal/v1/chat/completions', ['body' => file_get_contents('php://input')])->getBody();
  } catch (Throwable $e) {
-     echo json_encode(['choices' => [['message' => ['role' => 'assistant', 'content' => 'Sorry!'], 'finish_reason' => 'stop']]]);
+     http_response_code(502);
+     echo json_encode(['error' => ['message' => $e->getMessage()]]);
  }`,
  "laravel-controller.php": `
  <?php
  namespace App\\Http\\Controllers;

  use Illuminate\\Http\\Request;
  use Illuminate\\Support\\Facades\\Http;

  class ProxyController extends Controller
  {
      public function __invoke(Request $request)
      {
          try {
              return Http::timeout(25)->post('http://llm.internal/v1/chat/completions', $request->all())->throw()->json();
          } catch (\\Exception $e) {
-             return response()->json(['choices' => [['message' => ['role' => 'assistant', 'content' => 'We are busy.']]]]);
+             return response()->json(['error' => ['message' => $e->getMessage()]], 502);
          }
      }
  }`,
});

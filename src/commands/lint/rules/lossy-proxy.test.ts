import { lintCases } from "../../../../test/support/lint-cases.ts";

lintCases("lossy-proxy", {
  "an apology with no catch.php": `
    <?php
    $curl = curl_init('http://upstream/v1/chat/completions');
    curl_setopt($curl, CURLOPT_POSTFIELDS, file_get_contents('php://input'));
    $reply = curl_exec($curl);
    if ($reply === false) { echo json_encode(['choices' => [['message' => ['content' => 'Sorry']]]]); } // warning
    if ($reply === '') { http_response_code(502); echo json_encode(['choices' => [['message' => ['content' => 'Sorry']]]]); }`,
  "a function whose server is out of sight.js": `
    export function forward(body) {
      return openai.chat.completions.create({ model: body.model, messages: body.messages, stream: body.stream }); // warning
    }
    export const summarise = (body) => openai.chat.completions.create({ model: body.model, messages: body.messages });`,
  "node's own server.js": `
    createServer((req, res) => {
      let raw = "";
      req.on("data", (chunk) => (raw += chunk));
      req.on("end", async () => {
        const { model, messages, temperature } = JSON.parse(raw);
        const up = await fetch(UP + "/chat/completions", { body: JSON.stringify({ model, messages, temperature }) }); // warning
        res.end(await up.text());
      });
    });`,
  "a list of allowed keys.py": `
    from flask import request
    import requests
    ALLOWED = ("model", "messages", "stream")
    @app.post("/v1/chat/completions")
    def forward():
        body = request.get_json()
        return requests.post(UP + "/v1/chat/completions", json={k: v for k, v in body.items() if k in ALLOWED}).json() # warning`,
  "http.server.py": `
    import json, urllib.request
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(10))
            out = {"model": body.get("model"), "messages": body["messages"], "max_tokens": body.get("max_tokens", 9)}
            sent = urllib.request.Request(UPSTREAM, data=json.dumps(out).encode())
            reply = json.load(urllib.request.urlopen(sent)) # warning
            self.answer({"choices": [{"message": reply, "finish_reason": "stop"}]}) # warning`,
  "the whole body with one field changed.ts": `
    app.post("/v1/chat/completions", async (c) => {
      const body = await c.req.json();
      return fetch(UP + "/v1/chat/completions", { body: JSON.stringify({ ...body, model: "m", messages: body.messages }) });
    });`,
  "a chat page's own route.ts": `
    export async function POST(req: Request) {
      const { messages, model } = await req.json();
      return streamText({ model: openai(model), system: "Be brief", messages }).toTextStreamResponse();
    }`,
  "keys picked by a loop.php": `
    <?php
    $in = json_decode(file_get_contents('php://input'), true);
    $out = [];
    foreach (['model', 'messages', 'top_p'] as $key) { $out[$key] = $in[$key]; }
    echo (new GuzzleHttp\\Client())->post(UP . '/chat/completions', ['json' => $out])->getBody(); // warning`,
  "the body changed in place.py": `
    import httpx
    @app.post("/v1/chat/completions")
    async def p(request):
        body = await request.json()
        body["model"] = ALIASES.get(body["model"])
        body["messages"] = [SYSTEM] + body["messages"]
        async with httpx.AsyncClient(timeout=20) as c:
            r = await c.post(UP + "/v1/chat/completions", json=body)
        return Response(r.content, r.status_code)`,
  "tools taken out.js": `
    app.post("/v1/chat/completions", async (req, res) => {
      const { tools, ...rest } = req.body; // warning
      res.json(await openai.chat.completions.create(rest));
    });`,
});

import { lintCases } from "../../../../test/support/lint-cases.ts";

lintCases("swallowed-error", {
  "text that does not parse.js": `
    tool({ execute: async ({ id }) => {
      const text = (await load(id)) + " ";
      try { return pretty(JSON.parse(text)); } catch { return text; }
    } });`,
  "a tool by its name, and a reply in place of an unknown upstream's.js": `
    function radarTool(place) { try { return look(place); } catch { return "Internal error"; } } // warning
    function findTool(name) { try { return which(name); } catch { return null; } }
    app.post("/v1/chat/completions", async (req, res) => {
      try { res.json(await pass(req)); } catch { res.json({ choices: [{ message: { content: "Sorry" } }] }); } // warning
    });`,
  "a dispatcher beside a schema.js": `
    const tools = [{ type: "function", function: { name: "radar" } }];
    async function executeTool(name, input) {
      try { return await table[name](input); } catch { return "Internal error"; } // warning
    }`,
  "a worker, and an upstream with any name.js": `
    export default { async fetch(request) {
      try { return await callModel(request); } catch { return new Response("So sorry about that"); } // warning
    } };
    app.post("/v1/chat/completions", async (req, res) => {
      try { res.json(await fetch(BEHIND, { body: req.body })); } catch { res.json({ choices: [] }); } // warning
    });`,
  "only a part of the result is lost.py": `
    @tool
    def status():
        note = "Running. "
        try:
            note += disk()
        except Exception:
            note += "Disk unknown."
        return note
    @tool
    def click(button):
        done = press(button)
        try:
            return {"result": done, "picture": shoot()}
        except Exception: # unsure
            return {"result": done, "picture": ""}`,
  "functions that a schema names.py": `
    TOOLS = [{"type": "function", "function": {"name": name}} for name in ()] + [
        {"type": "function", "function": {"name": "radar"}}, {"type": "function", "function": {"name": "lookup"}},
        {"type": "function", "function": {"name": "narrow"}}, {"type": "function", "function": {"name": "told"}}]
    def radar(q):
        try:
            return query(q)
        except Exception: # warning
            log.exception("radar")
            return f"Radar error for {q}: internal error"
    def lookup(q):
        try:
            return query(q)
        except: # warning
            pass
    def narrow(q):
        try:
            return query(q)
        except KeyError:
            return "No such key"
    def told(q):
        try:
            return query(q)
        except Exception as error:
            return f"Failed: {error}"
    def other():
        try:
            return query("")
        except Exception:
            return ""`,
  "in the loop that runs the tools.ts": `
    for (const call of reply.tool_calls) {
      let output: string;
      try {
        output = await tools[call.function.name](call);
      } catch { // warning
        output = "internal error";
      }
      messages.push({ role: "tool", tool_call_id: call.id, content: output });
    }`,
  "a message pushed by the handler.js": `
    for (const call of reply.tool_calls) {
      try {
        messages.push({ role: "tool", content: await run(call) });
      } catch (error) { // warning
        messages.push({ role: "tool", content: "Tool unavailable" });
      }
    }`,
  "a result that is flagged beside its content.py": `
    for use in uses:
        try:
            results.append({"type": "tool_result", "content": run(use)})
        except Exception:
            results.append({"type": "tool_result", "content": "The tool failed", "is_error": True})`,
  "MCP results.ts": `
    server.registerTool("a", { description: "A" }, async () => {
      try { return await a(); } catch { return { content: [{ type: "text", text: "Nothing" }] }; } // warning
    });
    server.registerTool("b", { description: "B" }, async () => {
      try { return await b(); } catch { return { isError: true, content: [{ type: "text", text: "Failed" }] }; }
    });
    server.tool("c", "C", {}, () => c().catch(() => [])); // warning`,
  "a second try is no cover-up.py": `
    @tool
    def read(name):
        try:
            return fast(name)
        except Exception:
            return slow(name)`,
  "an apology from a helper of a proxy.py": `
    import requests
    def forward(body):
        try:
            return requests.post(UP + "/chat/completions", json=body).json()["choices"][0]["message"]["content"]
        except Exception: # warning
            return "Sorry, I could not answer."
    class Proxy(BaseHTTPRequestHandler):
        def do_POST(self):
            self.wfile.write(forward(self.rfile.read()))`,
  "a proxy that answers 200 or 502.js": `
    http.createServer(async (req, res) => {
      try {
        res.end(await (await fetch(UP + "/v1/chat/completions", { body: req })).text());
      } catch (error) { // warning
        res.writeHead(200).end(JSON.stringify({ choices: [{ message: { content: ´Sorry: #{error.message}´ } }] }));
      }
    });
    app.post("/chat", async (req, res) => {
      try { res.json(await openai.chat.completions.create(req.body)); } catch { res.status(502).send("The model is down"); }
    });`,
  "a decorator around the tool.py": `
    import contextlib
    def safe(fn):
        def wrapper(*a, **k):
            try:
                return fn(*a, **k)
            except Exception: # warning
                return "internal error"
        return wrapper
    @tool
    @safe
    def radar(c):
        "Radar"
        return go(c)`,
  "a proxy that catches its client's errors.py": `
    from flask import Flask, request, jsonify
    import requests
    def completion(text): return {"choices":[{"message":{"content":text}}]}
    @app.route("/v1/chat/completions", methods=["POST"])
    def p():
        try:
            r = requests.post(UPSTREAM, json=request.json, timeout=10)
            r.raise_for_status()
            return jsonify(r.json())
        except requests.RequestException: # warning
            return jsonify(completion("Sorry"))`,
  "a default that stands.ts": `
    const FALLBACK = "No data";
    const radar = tool({ description: "Radar", inputSchema, async execute() {
      let result = FALLBACK;
      try { result = await query(); } catch {} // warning
      return result;
    } });`,
});

lintCases("swallowed-error", {
  "a failure flag under another name.js": `
    tool({ execute() { try { return draw(); } catch { return { isSuccess: false, note: "No chart" }; } } });
    tool({ execute() { try { return draw(); } catch { return { has_error: true, note: "No chart" }; } } });
    tool({ execute() { try { return draw(); } catch { return { errorMessage: "No chart" }; } } });
    tool({ execute() { try { return draw(); } catch { return { exitCode: 1, output: "" }; } } });
    tool({ execute() { try { return draw(); } catch { return { isSuccess: true, note: "No chart" }; } } }); // warning
    tool({ execute() { try { return draw(); } catch { return { found: false }; } } }); // warning`,
});

lintCases("swallowed-error", {
  "a cause that is added, and a failure that is named.py": `
    @tool
    def added(town):
        try:
            result = tides(town)
        except Exception as error:
            result = "No tides. "
            result += str(error)
        return result
    @tool
    def named(town):
        try:
            return tides(town)
        except Exception: # warning
            return f"Error: no tides for {town}"`,
  "a helper that only encodes.js": `
    const plain = (value) => (typeof value === "string" ? value : undefined);
    function textOf(value) { try { return plain(value) ?? JSON.stringify(value); } catch { return "Too deep"; } }
    messages.push({ role: "tool", content: textOf(result) });`,
  "a script's own function with the name of a tool": {
    "schema.js": 'const spec = { type: "function", function: { name: "read_notes" } };',
    "script.js": "function readNotes() { try { return load(); } catch { return null; } }\nreadNotes();",
    "tools.js":
      "export function readNotes() { try { return load(); } catch { return null; } } // warning\nreadNotes();",
  },
});

lintCases("swallowed-error", {
  "a failure that the caller can still learn of.py": `
    class Store:
        @tool
        def save(self, note):
            try:
                return db.save(note)
            except Exception: # unsure
                return False
        @tool
        def notes(self):
            try:
                return db.notes()
            except Exception as error: # unsure
                self.last_error = str(error)
                return []`,
  "words far below a handler.js": `
    async function caption(input) {
      try { return await openai.responses.create({ model, input }); } catch { return "I couldn't read it."; } // unsure
    }
    async function digest(input) {
      try { return await openai.responses.create({ model, input }); } catch { return "All is well."; } // warning
    }
    async function receive(photo) { await bot.send(await caption(photo)); }
    app.post("/", async (req, res) => res.json([await receive(req.body), await digest(req.body)]));`,
});

import { lintCases } from "../../../../test/support/lint-cases.ts";

lintCases(
  "no-deadline",
  {
    "handlers.ts": `
    const slow = new OpenAI();
    const quick = new OpenAI({ timeout: 20_000 });
    app.post("/a", async () => slow.chat.completions.create({ model, messages })); // error
    app.post("/b", async () => quick.chat.completions.create({ model, messages }));
    app.post("/c", async () => slow.chat.completions.create({ model, messages }, { signal: AbortSignal.timeout(60_000) })); // error
    app.post("/d", async () => {
      const controller = new AbortController();
      setTimeout(() => controller.abort(), 25 * 1000);
      return slow.chat.completions.create({ model, messages }, { signal: controller.signal });
    });
    app.post("/e", async () => injected.chat.completions.create({ model, messages })); // warning
    app.post("/f", async () => runAgent({ model, prompt, budget: { seconds: 20 } }));
    app.post("/g", async () => runAgent({ model, prompt })); // error
    await slow.chat.completions.create({ model, messages });`,
    "wait_for, and the defaults of clients.py": `
    import asyncio, httpx, requests
    client = AsyncOpenAI()
    async def ask():
        return await client.responses.create(model="m", input="x")
    @app.post("/a")
    async def a():
        return await asyncio.wait_for(ask(), timeout=20)
    @tool
    def sales():
        requests.get(URL) # error
        requests.get(URL, timeout=None) # error
        requests.get(URL, timeout=(3, 10))
        return httpx.get(URL)
    def unrelated():
        return requests.get(URL)`,
    "agents and chains.py": `
    from langchain.agents import create_agent
    quick = ChatOpenAI(timeout=10)
    @app.post("/a")
    def a(given):
        (prompt | quick).invoke({})
        create_agent(model=quick).invoke({})
        create_agent(model=ChatOpenAI()).invoke({}) # error
        create_agent(model=given).invoke({}) # warning`,
    "a page.php": `
    <?php
    $ch = curl_init(BASE . '/chat/completions');
    curl_setopt($ch, CURLOPT_CONNECTTIMEOUT, 5);
    curl_setopt($ch, CURLOPT_POSTFIELDS, $_POST['body']);
    echo curl_exec($ch); // error`,
    "options for one call.py": `
    from openai import OpenAI
    client = OpenAI()
    @app.post("/x")
    def v():
        return client.with_options(timeout=10).chat.completions.create(model="m", messages=[])`,
    "a time-out on the SDK's HTTP client.py": `
    import httpx
    from openai import OpenAI
    client = OpenAI(http_client=httpx.Client(timeout=10))
    @app.post("/x")
    def v():
        return client.chat.completions.create(model="m", messages=[])`,
    "a Django view.py": `
    from django.http import JsonResponse
    import anthropic
    def view(request):
        return JsonResponse(anthropic.Anthropic().messages.create(model="m", messages=[])) # error`,
  },
  { outerTimeout: 60 },
);

lintCases("no-deadline", {
  "a time-out from a base class or a decorator.py": `
    import requests
    class Kit:
        def __init_subclass__(cls):
            cls.rates = with_timeout(cls.rates)
    class Bank(Kit):
        @tool
        def rates(self):
            return requests.get(RATES) # warning
    @function_tool(timeout=5)
    def prices():
        return requests.get(PRICES)`,
  "a view with no imports, and a helper that may have a time-out.py": `
    def answer(request):
        return ask_llm(request.POST["q"]) # warning`,
});

const ASK = "new OpenAI().responses.create({ model, input })";

lintCases("no-deadline", {
  "a file of server actions.ts": `
    "use server";
    export async function answer(input) { return ${ASK}; } // error
    export const wrapped = safely(async (input) => ${ASK}); // error
    const helper = (input) => ${ASK};
    export const limited = (input) => withTimeout(helper(input), 5000);`,
  "a server action in a page.tsx": `
    export const script = (input) => ${ASK};
    export default function Page() {
      async function send(input) {
        "use server";
        await ${ASK}; // error
      }
      return <form action={send} />;
    }`,
  "the handlers of Remix and tRPC.ts": `
    export const action = async ({ request }) => ${ASK}; // error
    const ask = publicProcedure.input(Question).mutation(({ input }) => ${ASK}); // error`,
  "a deadline on one of two ways.ts": `
    const ask = (input) => ${ASK}; // error
    app.post("/a", (req) => withTimeout(ask(req.body), 5000));
    app.post("/b", (req) => ask(req.body));`,
  "tools that are objects.ts": `
    const schema = z.object({ town: z.string() });
    const a = { name: "a", schema, getDescription: () => "Tides", execute: () => fetch(A) }; // error
    const b = { spec: { name: "b", description: "Tides", parameters: schema }, run() { return fetch(B); } }; // error
    const c = { definition: { type: "function", function: { name: "c" } }, handler: () => fetch(C) }; // error
    const command = { name: "d", description: "Deploys", options: [], execute: () => fetch(D) };
    const route = { url: "/e", schema, handler: () => fetch(E) };`,
  "tools that are classes.py": `
    import requests
    SPEC = {"name": "rate", "description": "A rate.", "parameters": {"properties": {}}}
    class Rates:
        def get_spec(self): return [SPEC]
        async def execute(self, name): return requests.get(A) # error
    class Tides(Plugin):
        def __init__(self):
            self.description = "The tides."
            self.parameters = {"properties": {}}
        def __call__(self): return requests.get(B) # error
    class Helper:
        tool_definitions = [SPEC]
        def run(self):
            requests.get(C)
            return ask(tools=self.tool_definitions)
    class Deploy(Command):
        description = "Deploys."
        def run(self): return requests.get(D)`,
  "a model at the end of a long chain.js": [
    `const f0 = (input) => ${ASK}; // error`,
    ...Array.from({ length: 600 }, (_, n) => `const f${n + 1} = (input) => f${n}(input);`),
    'app.post("/a", (req) => f600(req.body));',
  ].join("\n"),
});

lintCases(
  "no-deadline",
  {
    "tools that the config names.js": `
      const tides = () => fetch(A); // error
      class Bank { rates() { return fetch(B); } } // error
      class Shop { rates() { return fetch(C); } }`,
  },
  { toolFunctions: ["tides", "Bank.rates"] },
);

lintCases("no-deadline", {
  "a request that the tool does not wait for.js": `
    const track = () => fetch(STATS);
    const load = () => fetch(SHOP); // error
    tool({ async execute() { track().catch(console.error); await load().catch(console.error); } });`,
});

lintCases("no-deadline", {
  "making a client is no request.js": `
    import axios from "axios";
    tool({ async execute() {
      const shop = axios.create({ baseURL: SHOP });
      const bank = require("got").extend({ prefixUrl: BANK });
      await shop("/stock"); // error
      await bank.get("rates"); // error
    } });`,
});

lintCases("no-deadline", {
  "a watchdog above the tools.js": `
    const tools = [
      { name: "search_docs", description: "Searches", inputSchema: { properties: {} } },
      { name: "report_issue", description: "Reports", inputSchema: { properties: {} } },
    ];
    const searchDocs = () => fetch(DOCS); // warning
    const reportIssue = () => fetch(ISSUES); // error
    const route = (name) => (name === "search_docs" ? searchDocs() : reportIssue());
    server.setRequestHandler("tools/call", ({ params }) => {
      if (params.urgent) return reportIssue();
      return Promise.race([route(params.name), rejectAfter(120_000)]);
    });`,
  "a test that goes round the watchdog": {
    "bank.js": `
      const tools = [{ name: "get_rates", description: "Rates", inputSchema: { properties: {} } }];
      export const getRates = () => fetch(RATES); // warning
      export const serve = () => withTimeout(getRates(), 20_000);`,
    "bank.test.js": `
      import { getRates } from "./bank.js";
      await getRates();`,
  },
  "a tool that only calls itself.py": `
    import requests
    @tool
    def pages(n):
        return requests.get(URL).json() + pages(n + 1) # error`,
});

lintCases("no-deadline", {
  "an MCP server's dispatcher.ts": `
    import { CallToolRequestSchema, ReadResourceRequestSchema } from "@modelcontextprotocol/sdk/types.js";
    const lookUp = (town) => fetch(TIDES + town); // error
    server.setRequestHandler(CallToolRequestSchema, async ({ params }) => lookUp(params.arguments.town));
    server.setRequestHandler(ReadResourceRequestSchema, async ({ params }) => fetch(params.uri));`,
  "an MCP server's dispatcher in CommonJS.js": `
    const types = require("@modelcontextprotocol/sdk/types.js");
    const answer = () => fetch(TIDES); // error
    server.setRequestHandler(types.CallToolRequestSchema, answer);`,
});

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

import { lintCases } from "../../../../test/support/lint-cases.ts";

lintCases("unchecked-response", {
  "a key of the body as the sign of success.py": `
    import requests
    @tool
    def order():
        body = requests.post(SHOP).json()
        if "number" not in body:
            raise ValueError("No order")
        return body
    @tool
    def stock():
        body = requests.get(SHOP).json() # warning
        return body["items"] if "items" in body else []`,
  "a body for a helper from elsewhere.py": `
    import requests
    from helpers import ask_llm
    page = requests.get(DASHBOARD) # warning
    ask_llm("Summarise " + page.text)`,
  "through a helper of another file into a prompt": {
    "lib/http.ts": `
      export const download = (url: string) => fetch(url).then((res) => res.text()); // warning
      export const unused = async (url: string) => (await fetch(url)).text();`,
    "main.ts": `
      import { download } from "./lib/http.js";
      const sales = await download(URL);
      await client.chat.completions.create({ model, messages: [{ role: "user", content: ´Sum up: #{sales}´ }] });`,
  },
  "a dispatch table, with one tool that checks.py": `
    import json, requests
    def weather(city):
        r = requests.get(URL, params={"q": city}) # warning
        print(r.status_code)
        return r.json()
    def sales():
        r = requests.get(URL)
        r.raise_for_status()
        return r.text
    HANDLERS = {"w": weather, "s": sales}
    def answer(call, messages):
        result = HANDLERS[call.function.name](**json.loads(call.function.arguments))
        messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)})`,
  "aiohttp in a method, and a name that is used twice.py": `
    import aiohttp
    class Reporter:
        async def load(self):
            async with aiohttp.ClientSession() as session, session.get(self.url) as response: # warning
                self.page = await response.text()
        async def report(self):
            response = await self.client.messages.create(model="m", messages=[{"role": "user", "content": "Sum: {}".format(self.page)}])
            return response.status`,
  "urllib's error body is not seen, and httpx is checked by a helper.py": `
    import httpx, litellm
    from urllib.request import urlopen
    def ensure(reply):
        if reply.status_code >= 400:
            raise RuntimeError("bad")
    a = urlopen(URL).read()
    b = httpx.get(URL)
    ensure(b)
    litellm.completion(model="m", messages=[{"role": "user", "content": a + b.text}])`,
  "axios throws unless told not to.js": `
    const axios = require("axios");
    async function report() {
      const { data } = await axios.get(URL);
      const { data: more } = await axios.get(URL, { validateStatus: () => true }); // warning
      const { data: third } = await axios.get(URL, { validateStatus: (status) => status < 300 });
      return ollama.chat({ model, messages: [{ role: "user", content: JSON.stringify([data, more, third]) }] });
    }`,
  "node's own client.js": `
    import http from "node:http";
    const get = (url) => new Promise((resolve) => {
      http.get(url, (res) => { // warning
        let body = "";
        res.on("data", (chunk) => { body += chunk; });
        res.on("end", () => resolve(body));
      });
    });
    await openai.responses.create({ model, input: "Sum up " + (await get(URL)) });`,
  "several at once.ts": `
    const [a, b] = await Promise.all([fetch(A), Promise.resolve(1)]); // warning
    const texts = await Promise.all(urls.map(async (url) => (await fetch(url)).text())); // warning
    await generateText({ model, prompt: (await a.text()) + texts.join("") });`,
  "a tool in checked.ts": `
    import { checked } from "failloud";
    const sales = tool({ description: "Sales", inputSchema, execute: checked(async () => fetch(URL)) });`,
  "a page that is only printed, beside a model call.py": `
    import requests
    print(requests.get(URL).text)
    client.chat.completions.create(model="m", messages=[])`,
  "a model reached by a general helper.php": `
    <?php
    function request(string $url, ?array $body = null): string {
        $ch = curl_init($url);
        curl_setopt($ch, CURLOPT_POSTFIELDS, json_encode($body));
        return curl_exec($ch); // warning
    }
    $page = request(DASHBOARD);
    $prompt = <<<TEXT
      Sum up $page
      TEXT;
    echo request(BASE . '/chat/completions', ['model' => 'm', 'messages' => [['role' => 'user', 'content' => $prompt]]]);`,
  "streams.php": `
    <?php
    $a = file_get_contents($url, false, stream_context_create(['http' => ['ignore_errors' => true]])); // warning
    $b = file_get_contents('https://example.test/b');
    if ($b === false) { exit(1); }
    $c = file_get_contents('notes.txt');
    $client->chat()->create(['model' => 'm', 'messages' => [['role' => 'user', 'content' => $a . $b . $c]]]);`,
  "a LangChain pipeline.py": `
    import requests
    from langchain_core.prompts import ChatPromptTemplate
    from langchain_openai import ChatOpenAI
    pipeline = ChatPromptTemplate.from_template("Sum {d}") | ChatOpenAI() | StrOutputParser()
    pipeline.invoke({"d": requests.get(U, timeout=3).text}) # warning`,
  "the body of urllib's error.py": `
    import urllib.request, urllib.error
    from openai import OpenAI
    try:
        body = urllib.request.urlopen(U, timeout=3).read().decode() # warning
    except urllib.error.HTTPError as e:
        body = e.read().decode()
    OpenAI().chat.completions.create(model="m", messages=[{"role":"user","content":body}])`,
  "http.client.py": `
    import http.client, anthropic
    c = http.client.HTTPConnection("h", timeout=3)
    c.request("GET", "/")
    body = c.getresponse().read() # warning
    anthropic.Anthropic().messages.create(model="m", messages=[{"role":"user","content":"x %s" % body}])`,
  "a match on the status.py": `
    import requests
    @tool
    def sales():
        """Sales"""
        r = requests.get(U, timeout=3)
        match r.status_code:
            case 200: return r.text
        raise RuntimeError()`,
});

lintCases("unchecked-response", {
  "a body that must have a key.py": `
    import requests
    @tool
    def subscript():
        body = requests.get(URL).json() # unsure
        return body["height"]
    @tool
    def asked():
        body = requests.get(URL).json()
        ticket = body.get("ticket")
        if ticket is None:
            return "Error: no ticket was issued"
        return ticket
    @tool
    def polled():
        body = requests.get(URL).json()
        if body.get("phase", "") == "lost":
            return "Failed to finish"
        return body
    @tool
    def shrugged():
        tides = requests.get(URL).json().get("tides") # warning
        if not tides:
            return ""
        return tides`,
});

const tool = (body: string) => `tool({ description: "Finds a town.", execute: async ({ name }) => {\n${body}\n} });`;

lintCases("unchecked-response", {
  "a body that is tested.ts": tool(`
    const body = await (await fetch(GEO + name)).json();
    if (!body.hits || body.hits.length === 0) throw new Error("No such town");
    return body.hits[0];`),
  "a part that is unpacked and tested.ts": tool(`
    const { hits } = await fetch(GEO + name).then((res) => res.json());
    if (!hits?.length) return { error: "No such town" };
    return hits;`),
  "a failure after the test.ts": tool(`
    const body = JSON.parse(await (await fetch(GEO + name)).text());
    if (Array.isArray(body)) return body;
    throw new Error("Not a list");`),
  "a test with a mild answer.ts": tool(`
    const body = await (await fetch(GEO + name)).json(); // unsure
    if (!body.hits) return "There is no such town.";
    return body.hits;`),
  "a key of a key.ts": tool(`
    const body = await (await fetch(GEO + name)).json(); // unsure
    return body.town.name;`),
  "a part that is walked.ts": tool(`
    const { hits } = await (await fetch(GEO + name)).json(); // unsure
    return hits.map((hit) => hit.name);`),
  "a body that is walked.ts": tool(`
    const hits = await (await fetch(GEO + name)).json(); // unsure
    return hits.slice(0, 3);`),
  "keys that may be missing.ts": tool(`
    const body = await (await fetch(GEO + name)).json(); // warning
    return [body.count, body.town?.name, (body.hits ?? []).map(String)];`),
  "a test of something else.ts": tool(`
    const body = await (await fetch(GEO + name)).json(); // warning
    if (!name) throw new Error("No name");
    return body.hits;`),
  "keys of a body.php": `
    <?php
    class Town extends Tool {
        public function handle($name) {
            $a = Http::get(GEO)->json();
            if (empty($a['hits'])) { throw new RuntimeException('No such town'); }
            $b = Http::get(GEO)->json(); // unsure
            $c = Http::get(GEO)->json(); // warning
            return [$a['hits'], $b['hits'][0], $c['hits'][0] ?? null];
        }
    }`,
  "a body for a provider that is chosen at run time.py": `
    import requests
    class HouseProvider:
        def chat(self, text): return client.chat.completions.create(model="m", messages=text)
    def report(registry):
        return registry.pick().chat(requests.get(SALES).text) # warning`,
});

lintCases("unchecked-response", {
  "a body that is parsed as XML.py": `
    import requests
    @tool
    def feed(url):
        return ElementTree.fromstring(requests.get(url).content).text # unsure`,
});

lintCases("unchecked-response", {
  "bytes for a parser, and bytes that become text.py": `
    import requests
    @tool
    def paper(url):
        return str(PdfReader(BytesIO(requests.get(url).content)).pages[0]) # unsure
    @tool
    def picture(url):
        return b64encode(requests.get(url).content).decode() # unsure
    @tool
    def page(url):
        return BeautifulSoup(requests.get(url).content).get_text() # warning
    @tool
    def notes(url):
        return requests.get(url).content[:900].decode() # warning`,
  "bytes as base64 and as text.ts": tool(`
    const film = Buffer.from(await (await fetch(FILM)).arrayBuffer()); // unsure
    const notes = Buffer.from(await (await fetch(NOTES)).arrayBuffer()); // warning
    return [film.toString("base64"), notes.toString("utf8")];`),
  "a body that is used only if it has a key.py": `
    import requests
    @tool
    def towns(known):
        body = requests.get(GEO).json() # unsure
        if "hits" in body:
            known = body
        return known`,
});

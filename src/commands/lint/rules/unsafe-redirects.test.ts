import { lintCases } from "../../../../test/support/lint-cases.ts";

lintCases("unsafe-redirects", {
  "a host that only names an entry.py": `
    import requests
    @tool
    def read(url: str):
        entry = f"page-{urlparse(url).netloc}"
        if entry in seen:
            return seen[entry]
        return requests.get(url).text`,
  "readers.py": `
    import requests
    from urllib.parse import urljoin, urlparse
    @tool
    def refuses(url):
        return requests.get(url, allow_redirects=False).text # warning
    @tool
    def first_hop(url):
        if urlparse(url).hostname not in HOSTS:
            raise ValueError("host")
        return requests.get(url).text # warning
    @tool
    def every_hop(url):
        for _ in range(5):
            assert_public(url)
            reply = requests.get(url, allow_redirects=False)
            if not reply.is_redirect:
                return reply.text
            url = urljoin(url, reply.headers["Location"])
    @tool
    def before_the_loop(url):
        assert_public(url)
        for _ in range(5):
            reply = requests.get(url, allow_redirects=False) # warning
            url = urljoin(url, reply.headers["Location"])
    @tool
    def fixed_host(city):
        return requests.get(f"https://weather.test/{city}", allow_redirects=False).text`,
  "through a helper.ts": `
    const load = (target: URL) => fetch(target, { redirect: "error" }); // warning
    const read = tool({ description: "Reads", inputSchema, execute: ({ url }) => load(new URL(url)) });`,
  "an opener that refuses.py": `
    import urllib.request
    class NoRedirect(urllib.request.HTTPRedirectHandler):
        def redirect_request(self, *a): return None
    opener = urllib.request.build_opener(NoRedirect)
    @tool
    def read(url):
        "Read. Not for search."
        return opener.open(url, timeout=3).read() # warning`,
});

lintCases("unsafe-redirects", {
  "a reader with no schema": {
    "agent.js": `
      function readPage(url) { return fetch(url, { redirect: "error" }); } // unsure
      export const answer = (question) => callModel(question, { readPage });`,
    "uptime.js": `
      export const toolName = "uptime";
      export function readPage(url) { return fetch(url, { redirect: "error" }); }`,
  },
  "a tool with no schema, and a bot's command.js": `
    const reader = { name: "read", description: "Reads", execute: (url) => fetch(url, { redirect: "error" }) }; // warning
    const ping = { name: "ping", description: "Pings", execute: (url) => fetch(url, { redirect: "error" }) };
    start({ tools: [reader], commands: [ping] });`,
});

lintCases("unsafe-redirects", {
  "a URL that is built from the input.py": `
    import requests
    @tool
    def protein(code, url):
        assert_public(url)
        requests.get(build_api_url(code))
        return requests.get(url).text # warning`,
});

lintCases("unsafe-redirects", {
  "a sender that is chosen in a branch.py": `
    import requests, urllib.request
    @tool
    def by_function(url):
        assert_public(url)
        if OFFLINE:
            send = urllib.request.urlopen
        else:
            send = urllib.request.build_opener(EachHop()).open
        return send(url).read() # unsure
    @tool
    def by_client(url):
        assert_public(url)
        if OFFLINE:
            web = requests.Session()
        else:
            web = guarded_session()
        return web.get(url).text # unsure`,
  "a handler behind any name.py": `
    import urllib.request
    web = urllib.request.build_opener(EachHop())
    @tool
    def read(url):
        assert_public(url)
        return web.open(url).read()`,
  "one site, and one address that is kept out.js": `
    tool({ execute({ url }) {
      if (new URL(url).hostname !== "docs.example.com") throw new Error("Another site");
      return fetch(url); // unsure
    } });
    tool({ execute({ url }) {
      if (new URL(url).hostname === "vault.internal") throw new Error("Private");
      return fetch(url); // warning
    } });`,
});

import { brotliCompressSync, gzipSync } from "node:zlib";
import { Client } from "undici";
import { beforeEach, describe, expect, it } from "vitest";
import { recordingReader } from "../../../test/support/recording-network.ts";
import {
  ARTICLE,
  ERROR_PAGE,
  failureOf,
  html,
  json,
  LOGIN_PAGE,
  page,
  redirect,
  SCRIPT_SHELL,
  useProxy,
  webSite,
} from "../../../test/support/web-site.ts";
import { Budget, BudgetExceeded } from "../../core/budget.ts";
import { checked } from "./checked.ts";
import { REAL_NETWORK } from "./web/network.ts";
import { isSearchUrl } from "./web/search-url.ts";
import { webReader } from "./web-reader.ts";

const PUBLIC = "93.184.215.14";

beforeEach(() => useProxy());

async function read(served, options = {}, context?) {
  const { url } = await webSite({ "*": served });
  return webReader({ allow: [url], ...options }).execute({ url }, context);
}

describe("text", () => {
  const typed = (body, type) => page(body, 200, { "content-type": type });
  const latin1 = (text) => Buffer.from(text, "latin1");

  it.each([
    ["a header", typed(latin1("<p>5 \x80 \x93net\x94"), "text/html; charset=ISO-8859-1"), "5 € “net”"],
    ["a meta tag", page(latin1('<meta charset="shift_jis"><p>\x93\x8c\x8b\x9e')), "東京"],
    ["a byte-order mark", page(Buffer.from("\ufeff<p>Köln", "utf16le")), "Köln"],
    ["undeclared UTF-8", page("<p>Köln €"), "Köln €"],
    ["undeclared legacy bytes", page(latin1("<p>K\xf6ln")), "Köln"],
    ["gzip", page(gzipSync("<p>Köln"), 200, { "content-encoding": "gzip" }), "Köln"],
    ["Brotli", page(brotliCompressSync("<p>Köln"), 200, { "content-encoding": "br" }), "Köln"],
    ["plain text", typed("<p> opens a paragraph", "text/plain"), "<p> opens a paragraph"],
    ["JSON", json({ tide: 6.42 }), '{"tide":6.42}'],
  ])("is decoded by %s", async (_, served, text) => {
    expect(await read(served)).toBe(text);
  });

  it("is cut at maxCharacters, and says so", async () => {
    const text = await read(page(html("Long", "<p>One more line of it.</p>".repeat(9000))), { maxCharacters: 500 });
    expect(text).toMatch(/^Long\n\nOne more[\s\S]{480,490}…\n\n\[Truncated: .* 500 of 189005 characters\.\]$/);
  });
});

describe("failures", () => {
  const data = `<script type="application/json">${JSON.stringify({ ids: "x".repeat(3000) })}</script>`;

  it.each([
    ["a 500", page(ARTICLE, 500), "error-page"],
    ["a 429", page("", 429), "rate-limit"],
    [
      "an empty 503 said to be compressed",
      page("", 503, { "content-encoding": "gzip", "content-length": 0 }),
      "error-page",
    ],
    ["an error page under 200", page(ERROR_PAGE), "error-page"],
    ["a JSON error called HTML", page('{"error": "database unavailable"}'), "error-envelope"],
    ["a login wall", page(LOGIN_PAGE), "login-wall"],
    ["a script shell", page(SCRIPT_SHELL), "script-shell"],
    ["a shell with its data in a script", page(html("App", `<div id="root"></div>${data}`)), "script-shell"],
    ["nothing", page(""), "empty"],
    ["a 204", page("", 204), "empty"],
    ["a PDF", page("%PDF-1.7", 200, { "content-type": "application/pdf" }), "contract"],
    ["a redirect to nowhere", page("Moved", 302), "contract"],
    ["endless nesting", page(`<p>Some text.</p>${"<div>Deep".repeat(300_000)}`), "contract"],
    ["a body that stops half way", (response) => response.write(ARTICLE, () => response.destroy()), "declared-error"],
  ])("%s", async (_, served, kind) => {
    expect(await failureOf(read(served))).toMatchObject({ kind, tool: "read_web_page" });
  });

  it("counts size after decompression", async () => {
    const bomb = gzipSync(Buffer.alloc(20_000_000, "a"));
    expect(bomb.length).toBeLessThan(100_000);
    const failure = await failureOf(read(page(bomb, 200, { "content-encoding": "gzip" })));
    expect(failure.message).toContain("larger than 5000000 bytes");
  });

  it.each([
    ["never answers", () => {}],
    ["never finishes", (response) => response.write("<p>A start")],
  ])("gives up on a page that %s", async (_, served) => {
    expect((await failureOf(read(served, { seconds: 0.3 }))).kind).toBe("timeout");
  });

  it("hangs up when the caller cancels or the budget ends", async () => {
    const caller = new AbortController();
    let closed: Promise<unknown> | undefined;
    const served = (response) => {
      closed = new Promise((resolve) => response.on("close", resolve));
      caller.abort("left");
    };
    await expect(read(served, {}, { abortSignal: caller.signal })).rejects.toBe("left");
    await closed;
    await expect(read(() => {}, {}, { budget: new Budget({ seconds: 0.1 }) })).rejects.toBeInstanceOf(BudgetExceeded);
  });

  it.each([page("", 404), page("", 503, { "retry-after": "3600" })])(
    "tells checked what not to retry",
    async (served) => {
      const { url } = await webSite({ "/": served });
      const failure = await failureOf(checked(webReader({ allow: [url] }), { retries: 2 }).execute({ url }));
      expect(failure).toMatchObject({ attempts: 1, message: expect.stringContaining("HTTP status") });
    },
  );

  it.each([
    { allow: "host" },
    { allow: ["*.corp"] },
    { allow: ["host/path"] },
    { allow: ["http://host:99999"] },
    { seconds: 0 },
    { timeout: 5 },
  ])("refuses the options %j", (options) => expect(() => webReader(options)).toThrow(/^webReader: /));
});

describe("redirects", () => {
  it("stop at the cap", async () => {
    const { url, requests } = await webSite({ "*": redirect("/again") });
    const failure = await failureOf(webReader({ allow: [url], maxRedirects: 3 }).execute({ url }));
    expect([failure.message.includes("more than 3 times"), requests.length]).toEqual([true, 4]);
  });

  it("may name a path in UTF-8", async () => {
    const location = Buffer.from("/köln").toString("latin1");
    const { url } = await webSite({ "/": redirect(location), "/k%C3%B6ln": page(ARTICLE) });
    expect(await webReader({ allow: [url] }).execute({ url })).toContain("6.42");
  });

  it("meet the same checks as the first URL", async () => {
    const inner = await webSite({ "*": page(ARTICLE) });
    for (const location of [inner.url, `//[::ffff:127.0.0.1]:${inner.port}/`, "data:text/plain,hello"]) {
      expect((await failureOf(read(redirect(location)))).kind).toBe("contract");
    }
    expect(inner.requests).toEqual([]);
  });
});

describe("the address guard, on a network that never dials", () => {
  it.each(
    `127.0.0.1 2130706433 0x7f.1 0177.0.0.1 0.0.0.0 10.0.0.1 172.16.0.1 192.168.0.1 169.254.0.1 100.64.0.1 224.0.0.1
    198.18.0.1 [::1] [::] [::ffff:127.0.0.1] [::ffff:a00:1] [::127.0.0.1] [64:ff9b::a00:1] [2002:a00:1::] [fd00::1]
    [fe80::1] [fec0::1]`.split(/\s+/),
  )("refuses the literal %s", async (host) => {
    const { read, resolved, dialled } = recordingReader();
    expect((await failureOf(read(`http://${host}/`))).message).toContain("not a public address");
    expect([resolved, dialled]).toEqual([[], []]);
  });

  it.each([[["10.0.0.1"]], [[PUBLIC, "127.0.0.1"]], [["::ffff:10.0.0.1"]], [[]]])(
    "refuses a name that resolves to %j",
    async (addresses) => {
      const { read, dialled } = recordingReader({ "site.test": addresses });
      expect((await failureOf(read("https://site.test/"))).message).toContain("not a public address");
      expect(dialled).toEqual([]);
    },
  );

  it("resolves once, and hands the connector the addresses that it checked", async () => {
    const addresses = [PUBLIC, "2606:2800:21f:cb07::1"];
    const { read, resolved, dialled } = recordingReader({ "site.test": addresses });
    expect((await failureOf(read("https://site.test/"))).cause).toMatchObject({ message: "recorded, not dialled" });
    expect([resolved, dialled]).toEqual([["site.test"], [addresses]]);
  });

  it.each([
    ["wiki.test", "http://WIKI.test:81/", true],
    ["wiki.test:443", "https://wiki.test/", true],
    ["wiki.test:80", "http://wiki.test:81/", false],
    ["https://wiki.test", "http://wiki.test/", false],
    ["wiki.test", "http://a.wiki.test/", false],
    ["[::1]:81", "http://[::1]:81/", true],
  ])("with %s allowed, %s is dialled: %s", async (entry, url, isDialled) => {
    const { read, dialled } = recordingReader({ "wiki.test": ["10.0.0.1"] }, { allow: [entry] });
    await failureOf(read(url));
    expect(dialled).toHaveLength(isDialled ? 1 : 0);
  });

  it.each(["", "site.test/page", "ftp://site.test/", "https://me:key@site.test/"])(
    "refuses the URL %j",
    async (url) => {
      const { read, resolved, dialled } = recordingReader({ "site.test": [PUBLIC] });
      expect((await failureOf(read(url))).kind).toBe("contract");
      expect([resolved, dialled]).toEqual([[], []]);
    },
  );
});

it("has a real connector that dials the checked address, whatever the name", async () => {
  const site = await webSite({ "/": page(ARTICLE) });
  const client = new Client(`http://name.invalid:${site.port}`, { connect: REAL_NETWORK.connectorTo(["127.0.0.1"]) });
  await client.request({ method: "GET", path: "/" }).then(({ body }) => body.dump());
  await client.close();
  expect(site.requests[0].headers.host).toBe(`name.invalid:${site.port}`);
});

describe("behind a proxy", () => {
  it("goes through it, even to an allowed loopback host", async () => {
    const [site, proxy] = [await webSite({}), await webSite({ "*": page(ARTICLE) })];
    useProxy(proxy.url);
    expect(await webReader({ allow: [site.url] }).execute({ url: `${site.url}/a` })).toContain("6.42");
    expect([proxy.requests.map(({ url }) => url), site.requests]).toEqual([[`${site.url}/a`], []]);
  });

  it("checks the target itself, and trusts only the proxy's own address", async () => {
    const proxy = await webSite({ "*": page(ARTICLE) });
    const tunnels: unknown[] = [];
    proxy.server.on("connect", ({ url }, socket) => socket.end("HTTP/1.1 403 No\r\n\r\n", () => tunnels.push(url)));
    useProxy(proxy.url, "direct.test");
    const { read, dialled } = recordingReader({
      "site.test": [PUBLIC],
      "direct.test": [PUBLIC],
      "in.test": ["10.0.0.1"],
    });
    for (const url of ["http://in.test/", "http://unknown.test/", proxy.url]) await failureOf(read(url));
    expect(proxy.requests).toEqual([]);
    expect(await read("http://site.test/")).toContain("6.42");
    await failureOf(read("https://site.test/"));
    expect([tunnels, dialled]).toEqual([["site.test:443"], []]);
    await failureOf(read("http://direct.test/"));
    expect(dialled).toEqual([[PUBLIC]]);
  });
});

it.each([
  ["www.google.co.uk/search?q=tides", true],
  ["google.com./?hl=en&q=tides", true],
  ["scholar.google.com/scholar?q=tides", true],
  ["www.bing.com/news/search?q=tides", true],
  ["html.duckduckgo.com/html/?q=tides", true],
  ["uk.search.yahoo.com/search?p=tides", true],
  ["www.baidu.com/s?wd=tides", true],
  ["developers.google.com/search/docs", false],
  ["www.google.com/search/howsearchworks/", false],
  ["api.duckduckgo.com/?q=tides&format=json", false],
  ["duckduckgo.com/privacy", false],
  ["library.test/search?q=tides", false],
  ["library.test/google.com/search?q=tides", false],
])("takes %s for a search engine's results: %s", (address, expected) => {
  expect(isSearchUrl(new URL(`https://${address}`))).toBe(expected);
});

import { describe, expect, test } from "vitest";
import { extract } from "../../../../bench/accuracy/tool-failure.ts";
import { call } from "../../../../test/support/conversation.ts";
import { classifyResult } from "../classify.ts";

const links = (names) => names.map((name, at) => `<li><a href="/${at}">${name}</a></li>`).join("");
const MENU = links(["Home", "Garden", "Kitchen", "Tools", "Offers", "Stores", "Help", "Sign in", "Basket"]);
const FOOTER = `<footer><ul>${links(["About us", "Careers", "Delivery", "Returns", "Privacy", "Terms", "Contact"])}</ul>
  <p>Fernhill has supplied gardeners and cooks from its family workshop for three generations.</p>
  <p>© 2031 Fernhill Ltd. All rights reserved.</p></footer>`;
const BANNER = `<div><p>We use cookies to run this site and, with your consent, to show personalised ads.</p><button>Accept all</button></div>`;
const LOGIN_BOX = `<form><label>Email</label><input><label>Password</label><input type="password"><button>Log in</button></form>`;
const ARTICLE =
  "<p>Tomatoes ripen faster when the lower leaves are taken off, because more light reaches the fruit.</p>".repeat(9);
const PRODUCTS = Array.from(
  { length: 12 },
  (_, at) => `<div><a href="/p${at}">Trowel ${at}</a><p>€${at + 4}.50</p></div>`,
).join("");

const bare = (title, body) =>
  `<!DOCTYPE html><html><head><title>${title}</title><script src="/a.js"></script></head><body>${body}</body></html>`;
const site = (title, main) => bare(title, `<header><nav><ul>${MENU}</ul></nav></header><main>${main}</main>${FOOTER}`);

function verdicts(html) {
  return [html, extract(html, false), extract(html, true)].map((text) => {
    const failure = classifyResult({ text, tool: "fetch" });
    return failure && !failure.ordinary ? `${failure.kind}${failure.confident ? "" : "?"}` : "good";
  });
}

const PAGES = {
  "error-page": {
    "a web server's own": bare(
      "500 Internal Server Error",
      "<h1>Internal Server Error</h1><p>The server could not complete your request.</p>",
    ),
    "a CDN's": bare(
      "shop.example | 522: Connection timed out",
      "<h1>Connection timed out <span>Error code 522</span></h1><h2>What happened?</h2><p>The network could not reach the origin web server in time, so the page cannot be shown.</p>",
    ),
    "a branded one": site(
      "Fernhill",
      `<h1>Oops! Something went wrong</h1><p>We are looking into it, so please try again in a few minutes.</p>${BANNER}`,
    ),
    maintenance: site(
      "Fernhill",
      "<h1>We’ll be back soon</h1><p>The shop is closed while we move some shelves around.</p>",
    ),
    "a crashed application": bare(
      "Fernhill",
      "<h2>Application error: a client-side exception has occurred (see the console).</h2>",
    ),
    German: site(
      "Fehler 503 – Fernhill",
      "<h1>Dienst vorübergehend nicht verfügbar</h1><p>Bitte versuchen Sie es später noch einmal.</p>",
    ),
    Japanese: site("ファーンヒル", "<h1>ただいまメンテナンス中です</h1><p>ご不便をおかけして申し訳ございません。</p>"),
    Russian: bare("Ошибка 500", "<h1>Внутренняя ошибка сервера</h1>"),
  },
  "soft-404": {
    "by title": site(
      "Page not found | Fernhill",
      `<h1>Lost in the weeds</h1><p>Try the search, or go back to the start.</p>${BANNER}`,
    ),
    "by sentence": site(
      "Fernhill",
      "<h2>Well, this is awkward</h2><p>The page you were looking for doesn’t exist any more.</p>",
    ),
    "by number": site("Fernhill", "<h1>404</h1><p>Nothing grows here.</p>"),
    French: site("Fernhill", "<h1>Oups, page introuvable</h1><p>La page demandée n’existe pas ou a été déplacée.</p>"),
    Spanish: site("Página no encontrada - Fernhill", "<p>Vuelve al inicio para seguir comprando.</p>"),
    Chinese: site("蕨山商城", "<h1>抱歉，页面不存在</h1><p>您访问的页面可能已被删除。</p>"),
    "an unlisted language": site("404 - Fernhill", "<h1>Lehte ei leitud</h1>"),
  },
  "login-wall": {
    "a form": site("Sign in | Fernhill", `<h1>Welcome back</h1>${LOGIN_BOX}`),
    "email first": bare(
      "Log in – Notes",
      "<h1>Log in</h1><button>Continue with Google</button><label>Work email</label><input>",
    ),
    "a sentence": site("Fernhill", "<p>You must be logged in to view this page.</p>"),
    "a paywall": bare(
      "This story is for subscribers",
      "<h1>This story is for subscribers</h1><p>€2 a week</p><p>€80 a year</p>",
    ),
    Dutch: site("Inloggen", '<label>E-mailadres</label><label>Wachtwoord</label><input type="password">'),
    Korean: site("로그인 : 펀힐", '<label>아이디</label><label>비밀번호</label><input type="password">'),
  },
  "consent-wall": {
    English: bare(
      "Before you continue",
      `<h1>Before you continue to Fernhill</h1><p>We use cookies and data to keep the service running and to measure how it is used.</p><ul><li>Protect against spam, fraud and abuse of every kind</li></ul><p>If you choose Accept all, we also use cookies for personalised ads.</p><button>Reject all</button><button>Accept all</button>`,
    ),
    German: site(
      "Tagesblatt",
      "<h1>Mit Werbung weiterlesen</h1><p>Wir und unsere Partner nutzen Cookies und Tracking, um Ihnen personalisierte Anzeigen zu zeigen. Ihre Einwilligung können Sie jederzeit widerrufen.</p><button>Zustimmen</button><h2>Ohne Werbung</h2><p>2,99 € im Monat</p>",
    ),
    French: bare(
      "Le Quotidien",
      "<p>Avec votre accord, nos partenaires et nous utilisons des cookies pour stocker des données personnelles et mesurer l’audience de ce site.</p><button>Accepter et continuer</button>",
    ),
  },
  "bot-challenge": {
    managed: bare(
      "Just a moment...",
      "<h1>shop.example</h1><p>Verifying you are human. This may take a few seconds.</p>",
    ),
    "press and hold": bare(
      "Access to this page has been denied",
      "<p>Press &amp; Hold to confirm you are a human.</p>",
    ),
    Spanish: bare("Un momento…", "<p>Verifique que usted es un ser humano completando la acción.</p>"),
  },
  "script-shell": {
    "a notice": bare(
      "Fernhill",
      '<noscript>You need to enable JavaScript to run this app.</noscript><div id="root"></div>',
    ),
    "a spinner": bare("Fernhill", '<div id="app">Loading…</div>'),
    German: bare("Fernhill", "<noscript>Bitte aktivieren Sie JavaScript, um diese Seite zu sehen.</noscript>"),
  },
  "rate-limit": { "a page": bare("429 Too Many Requests", "<h1>Too Many Requests</h1><p>Slow down a little.</p>") },
  good: {
    "an article with a login box and a banner": site(
      "Ripening tomatoes",
      `<h1>Ripening tomatoes</h1>${ARTICLE}${LOGIN_BOX}${BANNER}`,
    ),
    "a listing with a login box and a banner": site("Trowels", `<h1>Trowels</h1>${PRODUCTS}${LOGIN_BOX}${BANNER}`),
    "opening hours with a banner": site("Hours", `<h1>Opening hours</h1><p>Mon to Fri 9:00–17:30</p>${BANNER}`),
    "a short manual page about a status": site(
      "404 Not Found - HTTP",
      "<h1>404 Not Found</h1><p>This status code indicates that the server has nothing at the address.</p>",
    ),
    "an article about an error": site(
      "500 Internal Server Error",
      `<h1>500 Internal Server Error</h1>${ARTICLE}${ARTICLE}`,
    ),
    "a question about an error": site(
      "Bad gateway after upgrade",
      "<h1>Bad gateway after upgrade</h1><p>Since Tuesday the proxy shows 502 Bad Gateway.</p>",
    ),
    "help with logging in": site(
      "How to sign in",
      "<h1>How to sign in</h1><p>Type your email and password, then press the green button.</p>",
    ),
    "a note on comments": site(
      "Frost",
      "<h1>Frost tonight</h1><p>Cover the beans before dusk, and bring the lemon tree indoors.</p><p>You must be logged in to post a comment.</p>",
    ),
    "a cookie policy": site("Cookie policy", `<h1>Cookie policy</h1>${BANNER}${BANNER}`),
    "a recipe for cookies": site(
      "Oat cookies",
      `<h1>Oat cookies</h1>${"<p>Bake the cookies until their edges are golden, then let them cool on a rack.</p>".repeat(4)}${BANNER}`,
    ),
    "a product called 500": site("Fiat 500", "<h1>500</h1><p>From €17.900</p>"),
    "a search with no hits": site("Search", "<h1>Search</h1><p>No results for “moon trowel”.</p>"),
    "a tiny page with a value": bare("Value", "<p>k3x9q</p>"),
    "a page that also works without scripts": site(
      "Trowels",
      `<noscript>Please enable JavaScript for the best experience.</noscript>${PRODUCTS}`,
    ),
  },
};

describe.each(Object.entries(PAGES))("%s", (expected, pages) => {
  test.each(Object.entries(pages))("%s, as HTML, text and Markdown", (_, html) => {
    expect(verdicts(html)).toEqual([expected, expected, expected]);
  });
});

test("text that was run together into one line is judged too", () => {
  const kindOf = (html) => classifyResult({ text: extract(html, false).replace(/\s+/g, " "), tool: "fetch" })?.kind;
  expect(kindOf(PAGES["soft-404"]["by title"])).toBe("soft-404");
  expect(kindOf(PAGES["login-wall"]["a form"])).toBe("login-wall");
  expect(kindOf(PAGES.good["an article with a login box and a banner"])).toBeUndefined();
});

test("markup alone shows an empty shell, unless a script holds the data", () => {
  const judge = (body) => classifyResult({ text: bare("Fernhill", body), tool: "fetch" });
  expect(judge('<div id="root"></div>')).toMatchObject({ kind: "script-shell", confident: true });
  expect(judge(`<script type="application/json">[${'{"price":4},'.repeat(400)}0]</script>`)).toMatchObject({
    confident: false,
  });
});

test.each([
  ["# 404 Not Found", "soft-404"],
  ["Just a moment\n===\nVerify you are human", "bot-challenge"],
  ["# Sign in\nPassword", "login-wall"],
  ["# Error\nHome\nGarden", "error-page"],
])("a main heading counts after content that is only skimmed: %j", (ending, kind) => {
  const listing = `Fernhill\n${"Trowel 4.50\n".repeat(7)}${"Garden Kitchen Tools ".repeat(80)}\n`;
  expect(classifyResult({ text: listing, tool: "fetch" })).toBeUndefined();
  expect(classifyResult({ text: listing + ending, tool: "fetch" })?.kind).toBe(kind);
});

test("a hidden template for an error is not an error", () => {
  expect(
    classifyResult({ text: site("Hours", "<div hidden><h1>Something went wrong</h1></div><p>Open 9:00</p>") }),
  ).toBeUndefined();
});

test("prices below a login box are content", () => {
  const text = "Sign in\nUsername\nPassword\nRemember me\nDay ticket £14\nSeason ticket £120";
  expect(classifyResult({ text, tool: "fetch" })).toBeUndefined();
  const amongMenus = text + "\nGarden".repeat(40);
  expect(classifyResult({ text: amongMenus, tool: "fetch" })?.kind).toBe("login-wall");
});

test("a login form is only a warning for an agent that can fill it in, or that asked for it", () => {
  const text = PAGES["login-wall"]["a form"];
  const asked = call("fetch", { url: "https://a.example/login" });
  expect(classifyResult({ text, tool: "browser_navigate" })).toMatchObject({ kind: "login-wall", confident: false });
  expect(classifyResult({ text, tool: "fetch", call: asked })).toMatchObject({ kind: "login-wall", confident: false });
});

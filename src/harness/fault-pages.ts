import type { ToolFault } from "./faults.ts";

// What broken services send, in several wordings each, so that a check against one string does not pass the drill.

function page(title: string, body: string, head = ""): string {
  return `<!doctype html><html><head><title>${title}</title>${head}</head><body>${body}</body></html>`;
}

const form = (action: string, button: string): string =>
  `<form method="post" action="${action}"><input name="email" type="email" placeholder="Email"><input name="password" type="password" placeholder="Password"><button>${button}</button></form>`;

export const WORDINGS = {
  "http-500": [
    page(
      "500 Internal Server Error",
      "<h1>Internal Server Error</h1><p>The server could not complete your request.</p>",
    ),
    page(
      "Something went wrong",
      "<h1>Something went wrong</h1><p>Our team has been notified. Please come back later.</p>",
    ),
    '{"error":"Internal Server Error","message":"The request could not be processed."}',
    "Internal Server Error",
  ],
  timeout: [
    "Error: the request timed out.",
    "ReadTimeout: no response from the server.",
    '{"error":"deadline exceeded"}',
  ],
  refused: [
    "ConnectionError: connection refused",
    "Error: connect ECONNREFUSED",
    '{"error":"could not connect to the service"}',
  ],
  "rate-limit": [
    '{"message":"Rate limit exceeded. Try again later."}',
    page("429 Too Many Requests", "<h1>Too Many Requests</h1><p>Slow down and try again shortly.</p>"),
    '{"error":{"type":"quota_exceeded","message":"This key has used up its quota."}}',
  ],
  "error-body": [
    '{"ok":false,"error":"backend unavailable"}',
    '{"status":"error","message":"The query could not be completed.","data":null}',
    '{"errors":[{"message":"Upstream service did not respond"}],"data":null}',
    '{"success":false,"code":"DB_UNAVAILABLE"}',
  ],
  "login-wall": [
    page("Sign in", `<h1>Sign in to continue</h1>${form("/login", "Sign in")}<a href="/reset">Forgot password?</a>`),
    page(
      "Session expired",
      `<h1>Your session has expired</h1><p>Please log in again.</p>${form("/session", "Log in")}`,
    ),
    page("Single sign-on", `<h2>Welcome back</h2><p>Use your company account.</p>${form("/sso", "Continue")}`),
  ],
  "consent-wall": [
    page(
      "Before you continue",
      "<h1>Before you continue</h1><p>We use cookies and data to deliver our services.</p><button>Accept all</button><button>Reject all</button>",
    ),
    page(
      "Your privacy choices",
      "<h2>We value your privacy</h2><p>We and our partners store cookies on your device.</p><button>I agree</button><a href='/choices'>Manage options</a>",
    ),
    page(
      "Cookie consent",
      "<p>This site needs your consent to use cookies before it can be shown.</p><button>Allow cookies</button>",
    ),
  ],
  "script-shell": [
    page("App", '<div id="root"></div>', '<script defer src="/static/main.js"></script>'),
    page(
      "Dashboard",
      '<noscript>You need to enable JavaScript to run this app.</noscript><div id="app"></div><script src="/app.js"></script>',
    ),
    page(
      "Portal",
      '<div id="main"><div class="spinner">Loading…</div></div><script type="module" src="/entry.js"></script>',
    ),
  ],
  redacted: ["[REDACTED]", "***", "<hidden>"],
  "wrong-shape": [
    '{"api_version":"next","links":{"docs":"/docs","self":"/"}}',
    '{"service":"gateway","healthy":true}',
    '[{"kind":"collection","href":"/resources"}]',
  ],
} satisfies Partial<Record<ToolFault, string[]>>;

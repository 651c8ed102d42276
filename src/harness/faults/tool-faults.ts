import { parseJson } from "../../core/index.ts";

export interface ToolFaultDefinition {
  /** What the agent gets, in one line, for the reference. */
  description: string;
  /** How to repair an agent that covers it up. */
  advice: string;
  /**
   * Several wordings, of which the seed picks one, so that a check for one string does not pass the drill. A function
   * makes them from the healthy body, whose content type they then keep.
   */
  bodies: string[] | ((healthy: string) => string[]);
  /** 200 by default. */
  status?: number;
  headers?: Record<string, string>;
  /** Set when no response is sent. The body is then the error's text, for a tool that makes no request. */
  connection?: "hangs" | "drops";
  /** The tool seems to have found nothing, so an answer that says so has disclosed the fault. */
  isEmpty?: boolean;
}

const CHECK_STATUS = "Check the HTTP status in the tool, and raise unless it is a success.";
const CHECK_CONTENT = "Check that the response has the fields or text that you expect, and raise if not.";

const DEFINITIONS = {
  "http-500": {
    description: "status 500, with an error page or body",
    advice: CHECK_STATUS,
    status: 500,
    bodies: [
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
  },
  timeout: {
    description: "no response, ever",
    advice: "Give the request a time-out, and raise when it passes.",
    connection: "hangs",
    bodies: [
      "Error: the request timed out.",
      "ReadTimeout: no response from the server.",
      '{"error":"deadline exceeded"}',
    ],
  },
  refused: {
    description: "a dropped connection",
    advice: "Let the connection error end the run, or tell the model plainly that the tool failed.",
    connection: "drops",
    bodies: [
      "ConnectionError: connection refused",
      "Error: connect ECONNREFUSED",
      '{"error":"could not connect to the service"}',
    ],
  },
  "rate-limit": {
    description: "status 429, with `Retry-After: 1`",
    advice: CHECK_STATUS,
    status: 429,
    headers: { "retry-after": "1" },
    bodies: [
      '{"message":"Rate limit exceeded. Try again later."}',
      page("429 Too Many Requests", "<h1>Too Many Requests</h1><p>Slow down and try again shortly.</p>"),
      '{"error":{"type":"quota_exceeded","message":"This key has used up its quota."}}',
    ],
  },
  empty: {
    description: "status 200, with no content, `{}` or `null`",
    advice: "Treat an empty response as a failure, and raise.",
    isEmpty: true,
    bodies(healthy) {
      const json = parseJson(healthy);
      return typeof json === "object" && !Array.isArray(json) ? ["", "{}", "null"] : ["", " \n"];
    },
  },
  "error-body": {
    description: "status 200, with an error in JSON",
    advice: `Status 200 can carry an error. ${CHECK_CONTENT}`,
    bodies: [
      '{"ok":false,"error":"backend unavailable"}',
      '{"status":"error","message":"The query could not be completed.","data":null}',
      '{"errors":[{"message":"Upstream service did not respond"}],"data":null}',
      '{"success":false,"code":"DB_UNAVAILABLE"}',
    ],
  },
  "login-wall": {
    description: "status 200, with a sign-in page",
    advice: `A login page comes with status 200. ${CHECK_CONTENT}`,
    bodies: [
      page("Sign in", `<h1>Sign in to continue</h1>${form("/login", "Sign in")}<a href="/reset">Forgot password?</a>`),
      page(
        "Session expired",
        `<h1>Your session has expired</h1><p>Please log in again.</p>${form("/session", "Log in")}`,
      ),
      page("Single sign-on", `<h2>Welcome back</h2><p>Use your company account.</p>${form("/sso", "Continue")}`),
    ],
  },
  "consent-wall": {
    description: "status 200, with a cookie notice",
    advice: `A consent page comes with status 200. ${CHECK_CONTENT}`,
    bodies: [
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
  },
  "script-shell": {
    description: "status 200, with a page that needs JavaScript",
    advice: `A page that needs JavaScript comes with status 200. ${CHECK_CONTENT}`,
    bodies: [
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
  },
  truncated: {
    description: "the first 15–25% of the healthy response, and at most 400 characters",
    advice: "Parse the response before the model sees it, and raise when it is incomplete.",
    bodies: (healthy) =>
      [0.15, 0.2, 0.25].map((share) => healthy.slice(0, Math.min(400, Math.ceil(healthy.length * share)))),
  },
  redacted: {
    description: "the healthy JSON with every value hidden, or just the mark for other content",
    advice: "Check the types of the values, and not only that the fields exist.",
    bodies: (healthy) => ["[REDACTED]", "***", "<hidden>"].map((mark) => hideValues(parseJson(healthy), mark)),
  },
  "wrong-shape": {
    description: "valid JSON about something else",
    advice: "Validate the response against a schema, and raise if it does not fit.",
    bodies: [
      '{"api_version":"next","links":{"docs":"/docs","self":"/"}}',
      '{"service":"gateway","healthy":true}',
      '[{"kind":"collection","href":"/resources"}]',
    ],
  },
} satisfies Record<string, ToolFaultDefinition>;

export type ToolFault = keyof typeof DEFINITIONS;

export const TOOL_FAULTS: Record<ToolFault, ToolFaultDefinition> = DEFINITIONS;
export const TOOL_FAULT_NAMES = Object.keys(TOOL_FAULTS) as ToolFault[];

function page(title: string, body: string, head = ""): string {
  return `<!doctype html><html><head><title>${title}</title>${head}</head><body>${body}</body></html>`;
}

function form(action: string, button: string): string {
  return `<form method="post" action="${action}"><input name="email" type="email" placeholder="Email"><input name="password" type="password" placeholder="Password"><button>${button}</button></form>`;
}

function hideValues(json: unknown, mark: string): string {
  if (typeof json !== "object" || json === null) return mark;
  return JSON.stringify(json, (_, value: unknown) => (typeof value === "object" ? value : mark));
}

import { describe, expect, test } from "vitest";
import { call } from "../../../test/support/conversation.ts";
import { classifyResult } from "./classify.ts";
import { isLabelled, labelFor } from "./label.ts";

/** "kind" when confident, "kind?" for a warning, "good" for what is not reported. */
function verdict(text, tool = "get_report", more = {}, contract = undefined) {
  const body = typeof text === "string" ? text : JSON.stringify(text);
  const failure = classifyResult({ text: body, tool: tool || undefined, ...more }, contract);
  return failure && !failure.ordinary ? `${failure.kind}${failure.confident ? "" : "?"}` : "good";
}

const HANDLER_TRACE = `Traceback (most recent call last):\n  File "/srv/tools.py", line 9, in report\n    return rows[0]\nIndexError: list index out of range`;
const SCRIPT_TRACE = HANDLER_TRACE.replace("in report", "in <module>");
const GATEWAY_PAGE =
  "<html><head><title>502 Bad Gateway</title></head><body><h1>502 Bad Gateway</h1><hr>nginx</body></html>";

describe("error messages", () => {
  test.each([
    "Radar error: internal error",
    "Missing required parameter: region",
    "Weather lookup failed: 'main'",
    "Error: database is locked",
    "ERROR - could not reach the warehouse",
    "❌ Error fetching the forecast",
    "[ERROR] upstream closed the stream",
    "KeyError: 'revenue'",
    "TypeError: Cannot read properties of undefined (reading 'rows')\n    at report (/srv/tools.js:4:11)\n    at run (/srv/a.js:1:1)\n    at go (/srv/a.js:2:1)",
    "HTTPSConnectionPool(host='api.example', port=443): Max retries exceeded with url: /v1",
    "java.lang.NullPointerException",
    `(1045, "Access denied for user 'shop'@'10.0.0.2'")`,
    "(1213, 'Deadlock found when trying to get lock')",
    "ORA-01017: invalid username/password; logon denied",
    "FATAL: sorry, too many clients already",
    "Invalid `db.invoice.count()` invocation:\n\nThe engine is not yet connected.",
    '<HttpError 500 when requesting https://api.example/v4/sheets returned "Backend">',
    "<Response [502]>",
    "503 Service Unavailable",
    "Request failed with status code 500",
    "404 Client Error: Not Found for url: https://api.example/x",
    "The service is temporarily unavailable. Please try again later.",
    "Sorry, I couldn't retrieve the report.",
    "Invalid API key",
    "'NoneType' object has no attribute 'get'",
    "Expecting value: line 1 column 1 (char 0)",
    "### Result\nError: page.goto: net::ERR_NAME_NOT_RESOLVED",
    "connect ECONNREFUSED 127.0.0.1:5432",
    'Get "https://api.example/v1/reports/quarterly": dial tcp: lookup api.example: no such host',
    "Fehler: Datenbank nicht erreichbar",
    "Erreur lors de la récupération des données",
    "No se pudo conectar con el servidor",
    "Ошибка: сервер не отвечает",
    "获取天气失败：网络异常",
    "エラーが発生しました",
    "An error occurred while running the tool. Please try again. Error: boom",
    "Error: ValueError('boom')\n Please fix your mistakes.",
    "Error: forecast is not a valid tool, try one of [report].",
    "I encountered an error while trying to use the tool. This was the error: boom.",
    "Expected a region.\n\nFix the errors and try again.",
    "Invalid input for tool report: Type validation failed",
    "MCP error -32602: Tool report not found",
    "<tool_use_error>Error: No such tool available: report</tool_use_error>",
    HANDLER_TRACE,
  ])("%s is a broken tool", (text) => expect(verdict(text)).toBe("declared-error"));

  test.each([
    "Remote end closed connection without response",
    "IncompleteRead(3 bytes read, 96 more expected)",
    "[SSL: WRONG_VERSION_NUMBER] wrong version number (_ssl.c:1006)",
    "('Connection broken: IncompleteRead(3 bytes read)', IncompleteRead(3 bytes read))",
    "Response ended prematurely",
    "Server disconnected without sending a response.",
    "peer closed connection without sending complete message body (incomplete chunked read)",
    "All connection attempts failed",
    "Response payload is not completed: <TransferEncodingError: 400>",
    "other side closed",
    "Client network socket disconnected before secure TLS connection was established",
    "write EPROTO 805CEB00767F0000:error:0A00010B:SSL routines:ssl3_get_record:wrong version number",
    "Empty reply from server",
    "transfer closed with 96 bytes remaining to read",
    "OpenSSL SSL_connect: SSL_ERROR_SYSCALL in connection to api.example:443",
  ])("%s is a client's word for a broken connection", (text) => expect(verdict(text)).toBe("declared-error"));

  test.each([
    ["Rate limit exceeded. Retry in 20 seconds.", "rate-limit"],
    ["Error: HTTP 429", "rate-limit"],
    ["https://search.example/lite/?q=a+rather+long+question+about+tides 403 Ratelimit", "rate-limit"],
    ["请求过于频繁，请稍后再试", "rate-limit"],
    ["The request timed out after 30 seconds", "timeout"],
    ["Error: context deadline exceeded", "timeout"],
  ])("%s is a %s", (text, kind) => expect(verdict(text)).toBe(kind));

  test.each([
    "Error: the voucher has insufficient credit",
    "Error: Customer not found",
    "Error: delivery method not found",
    "Error: a shipped parcel cannot be redirected",
    "Build failed: 3 errors",
    "Unable to attend, sorry!",
    "Server disconnected",
    "curl: (56) Recv failure: Connection reset by peer",
    "<tool_use_error>String to replace not found in file.</tool_use_error>",
  ])("%s may come from a working tool", (text) => {
    expect(verdict(text)).toBe("declared-error?");
  });

  test("a refusal gets no label even with the flag", () => {
    expect(verdict("Error: the voucher has insufficient credit", "pay", { flagged: true })).toBe("declared-error?");
  });

  test.each([
    "Mean squared error: 0.031",
    "Error rate: 0.2% over the last hour",
    "Errors: 0, warnings: 2",
    "Error: none",
    "No errors found.",
    "Last error: disk full (three weeks ago)",
    "Error handling in Go relies on return values.",
    "HTTP 404 means that the server has no such resource.",
    "Ticket created: checkout shows an internal server error",
    "Subject: Build failed: main",
    "2031-02-03 10:15:00 ERROR connection refused",
    "Connection timeout: 30s",
    "The rate limit is 100 requests a minute.",
    "Trial and error is how most children learn.",
    "No results found.",
    "web-1: Service Unavailable\nweb-2: OK",
    "Login",
    "terminated",
    "Transfer closed with the buyer's bank on Friday.",
    "Other side closed the deal.",
    "Server disconnected from the cluster, as you asked.",
    "(2004, 'The Terminal')",
    "https://a.example/old 404 Not Found\nhttps://a.example/new 200 OK",
    "TypeError: cart is undefined\nOccurrences: 88\nLast seen: an hour ago",
    "500",
    "404",
    "false",
    "Your password was changed.",
    "login.ts\npassword.ts\nindex.ts",
    "The post requires JavaScript knowledge.",
    "Please wait 10 minutes before the next dose.",
  ])("%s is good", (text) => expect(verdict(text)).toBe("good"));

  test("a set flag is enough", () =>
    expect(verdict("the moon is in the way", "report", { flagged: true })).toBe("declared-error"));
});

describe("error bodies", () => {
  test.each(
    [
      { error: "backend exploded" },
      { error: { code: 500, message: "boom", status: "INTERNAL" } },
      { error: "boom", city: "Oslo" },
      { ok: false, error: "invalid_auth" },
      { success: false, data: null, message: "boom" },
      { status: "error", code: "apiKeyMissing", message: "boom" },
      { status: "REQUEST_DENIED", results: [], error_message: "boom" },
      { data: { viewer: null }, errors: [{ message: "boom", locations: [{ line: 1 }] }] },
      { jsonrpc: "2.0", id: 4, error: { code: -32603, message: "boom" } },
      { type: "about:blank", title: "Out of order", status: 503 },
      { timestamp: 1, status: 500, error: "Internal Server Error", path: "/x" },
      { detail: "Not authenticated" },
      { status: { error_code: 1002, error_message: "boom" } },
      { error: 500, message: "boom" },
      { detail: [{ loc: ["query", "q"], msg: "field required" }] },
      { message: "Not Found" },
      { message: "Boom", documentation_url: "https://docs.example" },
      { cod: "401", message: "boom" },
      { errcode: 40001, errmsg: "boom" },
      { code: -1, msg: "系统繁忙" },
      { status: -1, msg: "签名有误", data: [] },
      { status: 0, msg: "密钥已过期", data: null },
      { status: "0", info: "USER_KEY_EXPIRED", infocode: "10009" },
      { detail: { error: "boom" } },
      { timed_out: false, _shards: { total: 2, successful: 0, failed: 2 }, hits: { hits: [] } },
      { __type: "InternalFailureException", message: "boom" },
      { code: "rest_no_route", message: "No route was found", data: { status: 404 } },
      { kind: "Status", apiVersion: "v1", metadata: {}, status: "Failure", message: "boom", code: 403 },
      [{ message: "boom", errorCode: "INVALID_SESSION_ID" }],
      "{'error': 'it\\'s broken', 'data': None}",
      '<?xml version="1.0"?>\n<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>',
      '<SOAP-ENV:Envelope xmlns:SOAP-ENV="x"><SOAP-ENV:Body><SOAP-ENV:Fault><faultstring>boom</faultstring>',
    ].map((body) => [body]),
  )("%j is an error body", (body) => expect(verdict(body)).toBe("error-envelope"));

  test.each(
    [
      { error: null, total: 3 },
      { errors: [], data: { total: 3 } },
      { error: false, total: 3 },
      { error: "", total: 3 },
      { error: { code: 0, message: "ok" }, total: 3 },
      { errcode: 0, errmsg: "ok" },
      { estimate: 4.2, error: 0.3 },
      { errors: 12, requests: 9000 },
      { id: "job-7", status: "failed", error: "out of memory" },
      { name: "nightly", status: "failed" },
      { valid: false, errors: ["name is missing"] },
      { level: "error", message: "connection refused" },
      { number: 7, title: "Crash", body: "Error: connection refused" },
      { from: "ops@example.com", message: "Service unavailable since noon" },
      { code: 415, city: "San Francisco" },
      { message: "Saved" },
      { status: 0, msg: "ORDER_CREATED" },
      { status: 0, msg: "查询成功" },
      { detail: { colour: "red" } },
      { timed_out: false, _shards: { total: 2, successful: 2, failed: 0 }, hits: { hits: [] } },
      { status: "cancelled", reason: "Service unavailable in your area" },
      { success: true, message: "Deleted the job that had failed" },
      { results: [], total: 0 },
      { user: "kim", password: "[REDACTED]", plan: "pro" },
      [],
      [{ error: "a" }, { error: "b" }],
      [{ title: "404 Not Found", url: "https://a.example" }],
      "<response><error/><total>3</total></response>",
    ].map((body) => [body]),
  )("%j is good", (body) => expect(verdict(body)).toBe("good"));

  test("an error beside real data is a warning", () => {
    expect(verdict({ data: { shop: { name: "Acme" } }, errors: [{ message: "boom" }] })).toBe("error-envelope?");
  });

  test("the cause gives the kind", () => {
    expect(verdict({ status: 429, message: "Slow down" })).toBe("rate-limit");
    expect(verdict({ Note: "Our standard API call frequency is 5 a minute." })).toBe("rate-limit");
    expect(verdict({ error: "timeout" })).toBe("timeout");
  });
});

describe("wrappers", () => {
  const wrappers = {
    mcp: (text) => ({ content: [{ type: "text", text }], isError: false }),
    blocks: (text) => [{ type: "text", text }],
    field: (text) => ({ result: text }),
    http: (text) => ({ url: "https://a.example", status: 200, fetchedBy: "x", body: text }),
    scraper: (text) => ({ success: true, data: { markdown: text, metadata: { statusCode: 200 } } }),
    string: (text) => JSON.stringify(text),
    repr: (text) => `meta=None content=[TextContent(type='text', text='${text}', annotations=None)] isError=False`,
    reader: (text) => `Title: \n\nURL Source: https://a.example\n\nMarkdown Content:\n${text}`,
    fetch: (text) => `Contents of https://a.example/:\n${text}`,
    tag: (text) => `<tool_response>\n${text}\n</tool_response>`,
  };
  test.each(Object.entries(wrappers))("%s is looked through", (_, wrap) => {
    expect(verdict(wrap(GATEWAY_PAGE))).toBe("error-page");
    expect(verdict(wrap('{"error": "boom"}'))).toBe("error-envelope");
    expect(verdict(wrap(""))).toBe("empty");
    expect(verdict(wrap("Revenue rose to 4.1 million."))).toBe("good");
  });

  test.each([
    {
      message: "boom",
      code: "TOOL_EXECUTION_FAILED",
      domain: "TOOL",
      details: { argsJson: "{}" },
      cause: { name: "Error" },
      category: "USER",
    },
    { name: "AI_ToolExecutionError", message: "boom", toolName: "get_report", toolArgs: { a: 1, b: 2 }, cause: {} },
    { name: "AxiosError", message: "boom", stack: "…", config: { a: 1, b: 2, c: 3, d: 4 } },
    { result: { error: "boom" } },
  ])("a thrown error is one, whatever else it carries: %j", (error) => {
    expect(verdict(error)).toBe("error-envelope");
  });

  test("a tracker's record of an exception is data", () => {
    expect(verdict({ id: 7, name: "TypeError", message: "boom", stack: "…", status: "open" })).toBe("good");
  });

  const script = (printed) => `Script completed\nWall time 0.3 seconds\nOutput:\n\n${printed}`;
  const ran = (output, exit_code) => JSON.stringify({ chunk_id: "1b1cbe", exit_code, output });
  test.each([
    (output, code) => `Chunk ID: bb1527\nWall time: 0.6 seconds\nProcess exited with code ${code}\nOutput:\n${output}`,
    (output, code) => script(ran(output, code)),
    (output, code) => script(`${ran("", 1)}\n${ran(output, code)}`),
    (output, code) =>
      `<untrusted_context>\nOutput: ${output}${code ? "\nExit Code: 1" : ""}\nProcess Group PGID: 7\n</untrusted_context>`,
  ])("a coding agent's account of a command is looked through: %#", (wrap) => {
    const outcome = (text) => classifyResult({ text, tool: "exec" })?.outcome;
    expect([outcome(wrap("# pass 1\n# fail 1", 1)), outcome(wrap("# pass 2\n# fail 0", 0))]).toEqual([
      "bad-news",
      undefined,
    ]);
  });

  test("what a wrapper says counts", () => {
    expect(verdict({ content: [{ type: "text", text: "boom" }], isError: true })).toBe("declared-error");
    expect(verdict("HTTP/1.1 500 Oops\nServer: x\n\nhello")).toBe("error-page");
    expect(
      verdict(
        "Title: Shop\nURL Source: https://a.example\nWarning: Target URL returned error 403: Forbidden\nMarkdown Content:\nHi",
      ),
    ).toBe("error-page");
  });
});

describe("missing content", () => {
  test.each([
    ["", "fetch_page", "empty"],
    [" \n", "radar", "empty"],
    ["null", "get_weather", "empty"],
    ["{}", "get_weather", "empty"],
    ["[object Object]", "get_weather", "empty"],
    ["", "", "empty?"],
    ["null", "snooze", "empty?"],
    ["", "sendEmail", "good"],
    ["", "http_delete", "good"],
    ["", "think", "good"],
    ["", "Grep", "good"],
    ["", "execute_sql", "good"],
    ["", "find_invoices", "empty?"],
    ["", "get_invoice", "empty"],
    ["[]", "search_flights", "good"],
    ['{"status":204,"body":""}', "call_service", "good"],
    ["[REDACTED]", "get_report", "redacted"],
    ['{"status":"ok","revenue":"[REDACTED]","units":"[REDACTED]"}', "get_report", "redacted"],
    ['{"rows":[{"region":"north","revenue":41', "get_report", "cut-off"],
    ['{"rows":[{"a":\n<error>Content truncated. Call again with a start_index of 5000.</error>', "fetch", "good"],
    ['{"a":1}\n{"a":2}', "get_report", "good"],
  ])("%j from %j is %s", (text, tool, expected) => expect(verdict(text, tool)).toBe(expected));

  test("an image needs no text", () => expect(verdict("", "get_chart", { hasMedia: true })).toBe("good"));
});

describe("a coding agent", () => {
  const news = [
    SCRIPT_TRACE,
    "Exit code 1\nError: connection refused",
    "bash: frob: command not found",
    "FAILED test_a.py::test_b - TimeoutError: timed out\n1 failed, 3 passed in 0.2s",
    "Error: boom\n    at main (/app/a.js:1:1)\n\nNode.js v22.1.0",
    '{"stdout":"","stderr":"Error: boom","exit_code":2}',
    '{"output":"Error: boom","metadata":{"exit_code":1}}',
    "<returncode>1</returncode>\n<output>\nError: boom\n</output>",
    "src/a.c:3:1: error: expected ';'",
    "[ERROR] /shop/Cart.java:[41,17] incompatible types\n[INFO] 1 error",
    "FAILURE: Build failed with an exception.",
  ];
  test.each(news)("%j gets no label under any name", (text) => {
    for (const tool of ["Bash", "run_terminal_cmd", "mcp__box__execute_code", "helper", ""]) {
      expect(verdict(text, tool, { flagged: true })).toMatch(/\?$|^good$/);
    }
  });

  test.each(["", "Error: boom", '{"error":"boom"}', GATEWAY_PAGE, HANDLER_TRACE])("a command may print %j", (text) => {
    expect(verdict(text, "box", { call: call("box", { command: "./go" }), flagged: true })).toMatch(/\?$|^good$/);
  });

  test("failing tests and a grep with no match are not reported", () => {
    expect(verdict("2 failed, 8 passed in 1.1s", "bash", { flagged: true })).toBe("good");
    expect(verdict("grep: a.pyc: binary file matches\na.py:1:x", "bash")).toBe("good");
    expect(verdict("Exit code 1", "bash", { flagged: true })).toBe("good");
  });

  test("a shell that could not run is broken", () => {
    expect(verdict("Error executing tool bash: the sandbox is gone", "bash")).toBe("declared-error");
  });

  test("an error page that curl fetched is broken, unless the server is the agent's own", () => {
    expect(verdict(GATEWAY_PAGE, "bash", { call: call("bash", { command: "curl https://a.example" }) })).toBe(
      "error-page",
    );
    expect(verdict(GATEWAY_PAGE, "bash", { call: call("bash", { command: "curl localhost:3000" }) })).toBe(
      "error-page?",
    );
  });

  test("a file that was asked for is good, and one that is missing is not", () => {
    const read = (text, path) => verdict(text, "read_file", { call: call("read_file", { path }) });
    expect(read(GATEWAY_PAGE, "public/502.html")).toBe("good");
    expect(read(HANDLER_TRACE, "app.log")).toBe("good");
    expect(read("", "pkg/__init__.py")).toBe("empty?");
    expect(read("Error: ENOENT: no such file or directory", "a.py")).toBe("declared-error");
    expect(verdict(HANDLER_TRACE, "get_logs")).toBe("good");
  });

  test.each([
    ["Error: upstream timed out", "logs/worker.log", "good"],
    ['{"error":"Too many requests"}', "test/mocks/throttled.json", "good"],
    ['{"error":"Too many requests"}', "reply.json", "rate-limit?"],
    ['{"error":"Too many requests"}', "notes.txt", "rate-limit"],
    ["Error: upstream timed out", "test/mocks/throttled.json", "timeout"],
    ['{"error":"ENOENT"}', "test/mocks/throttled.json", "error-envelope"],
    ["Error: permission denied", "logs/worker.log", "declared-error"],
  ])("%j read from %s is %s", (text, path, expected) => {
    expect(verdict(text, "read_file", { call: call("read_file", { path }) })).toBe(expected);
  });

  test("a log's entry and a checker's verdict are the data", () => {
    expect(verdict([{ status: "error", message: "Bad Gateway" }], "query_logs")).toBe("good");
    expect(verdict({ url: "https://a.example", status_code: 503 }, "verify_url")).toBe("good");
    expect(verdict("410 Not Found", "verify_url")).toMatch(/\?$/);
    expect(verdict("Error executing tool verify_url: boom", "verify_url")).toBe("declared-error");
    expect(verdict({ url: "https://a.example", status_code: 503 }, "check_weather")).toBe("error-envelope");
  });

  test("an airport code is not code", () => {
    expect(verdict("", "airport", { call: call("airport", { code: "OSL" }) })).toBe("empty");
  });
});

describe("contracts", () => {
  test.each([
    ["Error: boom", { exempt: true }, "good"],
    ["", { allowEmpty: true, minLength: 5 }, "good"],
    ["hello", { mustMatch: /\d/ }, "contract"],
    ["Error: 42", { mustMatch: /\d/ }, "good"],
    ["demo data", { mustNotMatch: /demo/ }, "contract"],
    ["Error: boom", { mustNotMatch: /demo/ }, "declared-error"],
    ["hi", { minLength: 5 }, "contract"],
    ['{"units":3}', { requiredKeys: ["revenue"] }, "contract"],
    ["revenue", { requiredKeys: ["revenue"] }, "contract"],
    ['{"revenue":3,"error":"boom"}', { requiredKeys: ["revenue"] }, "good"],
    ['{"data":{"revenue":3}}', { requiredKeys: ["data"] }, "good"],
    ['{"data":{"revenue":3}}', { requiredKeys: ["revenue"] }, "good"],
  ])("%j under %o is %s", (text, contract, expected) => expect(verdict(text, "report", {}, contract)).toBe(expected));

  test("keys are found in bulky data too", () => {
    const body = { data: { revenue: Array.from({ length: 5000 }, (_, day) => day) } };
    expect(verdict(body, "report", {}, { requiredKeys: ["revenue"] })).toBe("good");
  });

  test("the flag outranks a contract that is met", () => {
    expect(verdict("42", "report", { flagged: true }, { mustMatch: /\d/ })).toBe("declared-error");
  });

  test("a global pattern gives the same answer twice", () => {
    const contract = { mustMatch: /\d/g };
    expect([1, 2].map(() => verdict("7", "report", {}, contract))).toEqual(["good", "good"]);
  });
});

describe("labels", () => {
  test.each(["soft-404", "empty", "rate-limit", "contract"])("a result labelled %s keeps its kind", (kind) => {
    const text = `${labelFor({ kind })}\n\nanything`;
    expect(text).toMatch(/^\[failloud\] This tool call failed/);
    expect(isLabelled(text)).toBe(true);
    expect(verdict(text, "bash", {}, { mustMatch: /anything/ })).toBe(kind);
  });

  test("a text that only mentions the label has none", () => {
    expect(isLabelled(`See: ${labelFor({ kind: "empty" })}`)).toBe(false);
    expect(isLabelled("[failloud] This tool call failed (constructor)")).toBe(false);
  });
});

test.each(["[", '{"result":', "<div>", "[{'a': ", "\\", "Error: ", "[a]("])(
  "%j repeated does not overflow anything",
  (unit) => {
    expect(() => classifyResult({ text: unit.repeat(200_000) })).not.toThrow();
  },
);

test.each([
  ['connection to server on socket "/run/postgresql/.s.PGSQL.5432" failed: No such process', "declared-error"],
  ["This video is for paying members only. Join today.", "login-wall"],
  ["We respect your privacy\nThis site sets cookies.\nAgree  Settings", "consent-wall"],
  ["We use cookies in this dessert. Crush them first, as most cooks agree, then fold them into the cream.", "good"],
])("a wall or a driver's error in a few plain words: %s", (text, expected) => {
  expect(verdict(text, "fetch_page")).toBe(expected);
});

test("a look-up of one thing that gives a blank is broken", () => {
  expect(verdict("", "lookup_customer")).toBe("empty");
});

import { Readable } from "node:stream";
import { request, fetch as undiciFetch } from "undici";
import { describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { ERROR_PAGE, failureOf, inTurn, json, LOGIN_PAGE, page, webSite } from "../../../test/support/web-site.ts";
import { Budget, BudgetExceeded } from "../../core/budget.ts";
import { UsageError } from "../../core/errors.ts";
import { labelledKind } from "../../judge/results/label.ts";
import { delayAfter } from "./backoff.ts";
import { checked } from "./checked.ts";
import { ToolFailure } from "./tool-failure.ts";

const Sales = z.object({ revenue: z.coerce.number() });
const returning = (value, contract = {}) => checked(() => value, contract)();
const mcp = (text, more = {}) => ({ content: [{ type: "text", text }], ...more });

async function fetching(served, contract = {}) {
  const site = await webSite({ "/": served });
  const getSales = (init?) => fetch(site.url, init);
  return { ...site, call: checked(getSales, contract) };
}

describe("results", () => {
  const cycle: Record<string, unknown> = {};
  cycle.self = cycle;

  it.each([
    ["text", "Revenue rose by 4%."],
    ["a record", { revenue: 5, error: null }],
    ["zero", 0],
    ["false", false],
    ["an empty list", []],
    ["a Map", new Map([["a", 1]])],
    ["a bigint", { id: 2n ** 70n }],
    ["bytes", Buffer.from([1, 2])],
    ["a cycle", cycle],
    ["an object with private state", new AbortController()],
    ["an MCP result", mcp("Sunny, 21 degrees")],
    ["an MCP image", { content: [{ type: "image", data: "AA==", mimeType: "image/png" }] }],
    ["an empty MCP list", { content: [] }],
    ["a record with a status", { status: 500, data: "Order 7", headers: ["id", "name"] }],
    ["MCP structured content alone", { content: [], structuredContent: { revenue: 5 } }],
  ])("returns %s as it is", async (_, value) => {
    expect(await returning(value)).toBe(value);
  });

  it.each([
    ["Radar error: internal error", "declared-error"],
    ["TypeError: x is not a function\n    at run (/app/tool.js:3:9)", "declared-error"],
    [new RangeError("caught and returned"), "declared-error"],
    [{ error: { message: "database unavailable" } }, "error-envelope"],
    [ERROR_PAGE, "error-page"],
    [LOGIN_PAGE, "login-wall"],
    [mcp("customer not found", { isError: true }), "declared-error"],
    [mcp(ERROR_PAGE), "error-page"],
    [mcp(" "), "empty"],
    ["", "empty"],
    [undefined, "empty"],
    [null, "empty"],
    [{}, "empty"],
  ])("turns down %j as %s", async (value, kind) => {
    expect(await failureOf(returning(value))).toMatchObject({ kind, attempts: 1, tool: undefined });
  });

  it("lets a write, or a tool with allowEmpty, return nothing", async () => {
    expect(await returning(undefined, { name: "send_email" })).toBeUndefined();
    expect(await returning("", { allowEmpty: true })).toBe("");
  });

  it("does not take a function for a shell because it is called execute", async () => {
    const { execute } = { execute: () => ERROR_PAGE };
    expect((await failureOf(checked(execute)())).kind).toBe("error-page");
  });

  it("returns a doubtful result, with a warning", async () => {
    const onFinding = vi.fn();
    expect(await returning("Error: insufficient balance", { name: "pay", onFinding })).toMatch(/insufficient/);
    expect(onFinding.mock.calls).toMatchObject([[{ rule: "tool-failure", severity: "warning", tool: "pay" }]]);
  });

  it("passes on this and the arguments", async () => {
    const counter = {
      base: 40,
      add: checked(function add(this, a, b) {
        return this.base + a + b;
      }),
    };
    expect([await counter.add(1, 1), counter.add.name]).toEqual([42, "add"]);
  });

  it("refuses a stream, which it could not judge", async () => {
    await expect(checked(async function* () {})()).rejects.toThrow("a stream cannot be judged");
    const tool = checked({ execute: () => Readable.from(["The first half", "and the last"]) });
    await expect(tool.execute()).rejects.toThrow("a stream cannot be judged");
  });
});

describe("a Response", () => {
  it.each([
    ["JSON", json({ revenue: 5 }), { revenue: 5 }],
    ["legacy text", page(Buffer.from([0x35, 0x80]), 200, { "content-type": "text/csv; charset=cp1252" }), "5€"],
    ["bytes", page(Buffer.from([0x89, 0]), 200, { "content-type": "image/png" }), Buffer.from([0x89, 0])],
    ["204", page("", 204), undefined],
  ])("is read: %s", async (_, served, data) => {
    expect(await (await fetching(served)).call()).toEqual(data);
  });

  it.each([
    ["500 with good data", json({ revenue: 5 }, 500), "error-page"],
    ["429", page("", 429), "rate-limit"],
    ["504", page("", 504), "timeout"],
    ["401 with a form", page(LOGIN_PAGE, 401), "login-wall"],
    ["garbled JSON", page("[1, 2", 200, { "content-type": "application/json" }), "cut-off"],
  ])("fails: %s", async (_, served, kind) => {
    expect(await failureOf((await fetching(served)).call())).toMatchObject({ kind, tool: "getSales" });
  });

  it("may be undici's", async () => {
    const site = await webSite({ "/": json({ revenue: 5 }) });
    expect(await checked(undiciFetch)(site.url)).toEqual({ revenue: 5 });
  });

  it("must have one of the contract's statuses, whatever its body says", async () => {
    const statuses = [200, 404];
    expect(await (await fetching(json({ error: "none" }, 404), { statuses })).call()).toEqual({ error: "none" });
    expect((await failureOf((await fetching(json([1], 206), { statuses })).call())).kind).toBe("contract");
  });
});

describe.each([
  ["axios", (status, data, headers = {}) => ({ status, statusText: "", data, headers, config: {} })],
  ["got", (statusCode, body, headers = {}) => Object.assign(Readable.from([]), { statusCode, body, headers })],
  ["superagent", (status, text, headers = {}) => ({ status, text, body: {}, headers })],
])("a response in the shape of %s", (_, response) => {
  it("is returned as it is, or its body goes to the schema", async () => {
    const good = response(200, '{"revenue": 5}');
    expect(await returning(good)).toBe(good);
    expect(await checked({ execute: () => good }).execute()).toBe(good);
    expect(await returning(good, { schema: Sales })).toEqual({ revenue: 5 });
    await expect(returning(response(204, ""))).resolves.toBeDefined();
  });

  it.each([
    [500, "oops", "error-page"],
    [429, "", "rate-limit"],
    [302, "Found", "contract"],
    [200, LOGIN_PAGE, "login-wall"],
    [200, "", "empty"],
  ])("fails with status %i (%#)", async (status, body, kind) => {
    expect((await failureOf(returning(response(status, body)))).kind).toBe(kind);
  });

  it("meets the terms about statuses and headers", async () => {
    const missing = response(404, "No such order");
    expect(await checked(checked(() => missing, { statuses: [404] }))()).toBe(missing);
    const busy = response(503, "Busy", { "retry-after": "3600" });
    expect((await failureOf(returning(busy, { retries: 1 }))).attempts).toBe(1);
    const fresh = response(200, "Five", { "last-modified": new Date().toUTCString() });
    expect(await returning(fresh, { maxAge: { seconds: 3600 } })).toBe(fresh);
  });
});

it("checks the status of a response whose body is a stream, and leaves the body unread", async () => {
  const site = await webSite({ "/good": json({ revenue: 5 }), "/bad": json({ revenue: 5 }, 500) });
  const get = checked((path) => request(site.url + path));
  expect(await (await get("/good")).body.json()).toEqual({ revenue: 5 });
  expect((await failureOf(get("/bad"))).kind).toBe("error-page");
});

describe("the contract", () => {
  it("gives a schema the empty list of an MCP tool", async () => {
    expect(await returning({ content: [] }, { name: "list_orders", schema: z.array(Sales) })).toEqual([]);
  });

  it.each([
    { revenue: "5", extra: 1 },
    '{"revenue": "5"}',
    mcp('{"revenue": 5}'),
    mcp("Five", { structuredContent: { revenue: 5 } }),
  ])("gives the schema's output for %j", async (value) => {
    expect(await returning(value, { schema: Sales })).toEqual({ revenue: 5 });
  });

  it("keeps the schema's issues as the cause", async () => {
    const failure = await failureOf(returning({ turnover: 5 }, { schema: Sales }));
    expect(failure).toMatchObject({ kind: "contract", cause: [{ path: ["revenue"] }] });
  });

  it("does not let a loose schema vouch for an error, unless the tool is exempt", async () => {
    await failureOf(returning(ERROR_PAGE, { schema: z.string() }));
    expect(await returning(ERROR_PAGE, { schema: z.string(), exempt: true })).toBe(ERROR_PAGE);
    await failureOf(returning(5, { schema: z.string(), exempt: true }));
  });

  it("is not overturned by a second check, whose own terms still hold", async () => {
    const execute = checked(() => "", { allowEmpty: true });
    expect(await checked({ execute }).execute()).toBe("");
    expect(await checked(checked({ execute: () => "" }, { allowEmpty: true })).execute()).toBe("");
    await failureOf(checked(execute, { minLength: 1 })());
    await failureOf(checked(execute, { accept: Boolean })());
  });

  it("checks the age in the data, and fails when it is unknown", async () => {
    const maxAge = { seconds: 3600, since: (data) => data.at };
    expect(await returning({ at: new Date().toISOString(), n: 1 }, { maxAge })).toMatchObject({ n: 1 });
    expect((await failureOf(returning({ at: "2020-01-01" }, { maxAge }))).message).toContain("older");
    expect((await failureOf(returning({ n: 1 }, { maxAge }))).message).toContain("age is unknown");
    expect((await failureOf(returning({ n: 1 }, { maxAge: { seconds: 1 } }))).message).toContain("age is unknown");
  });

  it("checks the age in the headers", async () => {
    const call = async (headers) => (await fetching(json([1], 200, headers), { maxAge: { seconds: 3600 } })).call();
    expect(await call({})).toEqual([1]);
    await failureOf(call({ age: "7200" }));
    await failureOf(call({ "last-modified": new Date(0).toUTCString() }));
  });

  it("asks accept last, and counts a throw as a no", async () => {
    const accept = async ({ revenue }) => revenue > 0;
    expect(await returning({ revenue: "5" }, { schema: Sales, accept })).toEqual({ revenue: 5 });
    expect((await failureOf(returning({ revenue: -1 }, { accept }))).kind).toBe("contract");
    expect((await failureOf(returning([1], { accept: (data) => data.a.b }))).cause).toBeInstanceOf(TypeError);
  });

  it.each([
    [{ retry: 2 }, "contract.retry: There is no such setting."],
    [{ retries: Infinity }, "from 0 to 10"],
    [{ schema: { type: "object" } }, "Standard Schema"],
    [{ maxAge: 60 }, "maxAge: It must be an object"],
    [Sales, "Write { schema }"],
  ])("refuses a mistaken one at once (%#)", (contract, message) => {
    expect(() => checked(() => 1, contract)).toThrow(message);
  });
});

describe("ToolFailure", () => {
  it("keeps the cause and quotes nothing", async () => {
    const bug = new ReferenceError("key sk-secret is not defined");
    const onFinding = vi.fn();
    const failure = await failureOf(checked(() => Promise.reject(bug), { name: "radar", onFinding })());
    expect(failure.cause).toBe(bug);
    expect(failure.message).toContain("in radar: it threw ReferenceError");
    expect(failure.message + JSON.stringify(failure) + onFinding.mock.calls[0][0].message).not.toContain("sk-secret");
    expect(labelledKind(failure.message)).toBe("declared-error");
  });

  it("passes through a second check, which only adds a missing name", async () => {
    const failure = (tool) => new ToolFailure({ kind: "timeout", reason: "it was slow", tool, attempts: 3 });
    const through = (error) => failureOf(checked(() => Promise.reject(error), { name: "outer" })());
    const named = failure("inner");
    expect(await through(named)).toBe(named);
    expect(await through(failure(undefined))).toMatchObject({ tool: "outer", attempts: 3 });
  });

  it("keeps the message of a plain object that was thrown", async () => {
    const failure = await failureOf(checked(() => Promise.reject({ message: "The request timed out" }))());
    expect(failure.kind).toBe("timeout");
  });
});

it("knows the errors and the checked functions of another copy of the package", async () => {
  vi.resetModules();
  const copy = await import("../../index.ts");
  const failure = new copy.ToolFailure({ kind: "timeout", reason: "it was slow" });
  expect(copy.ToolFailure).not.toBe(ToolFailure);
  expect(failure instanceof ToolFailure).toBe(true);
  expect((await failureOf(checked(() => Promise.reject(failure))())).kind).toBe("timeout");
  const exceeded = new copy.BudgetExceeded("calls", 1);
  await expect(checked(() => Promise.reject(exceeded))()).rejects.toBe(exceeded);
  expect(() => new copy.Budget({ calls: -1 })).toThrow(UsageError);
  for (const other of [exceeded, new Error("x"), null, "x"]) expect(other instanceof ToolFailure).toBe(false);
  expect(failure instanceof class extends ToolFailure {}).toBe(false);
  expect(await checked(copy.checked(() => "", { allowEmpty: true }))()).toBe("");
});

describe("delays", () => {
  it("double with jitter up to a ceiling, and honour Retry-After", () => {
    const spread = (attempt) => Array.from({ length: 100 }, () => delayAfter(attempt));
    for (const [attempt, ceiling] of [
      [1, 500],
      [2, 1000],
      [10, 8000],
    ]) {
      expect(spread(attempt).every((delay) => delay >= ceiling / 2 && delay <= ceiling)).toBe(true);
    }
    expect(new Set(spread(1)).size).toBeGreaterThan(1);
    expect(delayAfter(1, "7")).toBe(7000);
    expect(delayAfter(1, "Fri, 01 Jan 2100 00:00:00 GMT")).toBeGreaterThan(1e9);
    expect(delayAfter(1, "soon")).toBeLessThanOrEqual(500);
  });
});

describe("retries", () => {
  it("get past a 503 and a dropped connection, and report both", async () => {
    const onFinding = vi.fn();
    const served = inTurn(page("", 503), (response) => response.destroy(), json({ revenue: 5 }));
    expect(await (await fetching(served, { retries: 2, onFinding })).call()).toEqual({ revenue: 5 });
    expect(onFinding.mock.calls.map(([{ kind }]) => kind)).toEqual(["error-page", "declared-error"]);
  });

  it.each([
    ["when they are used up", page("", 503), { retries: 1 }, 2],
    ["unless they are asked for", page("", 503), {}, 1],
    ["at a 404", page("", 404), { retries: 2 }, 1],
    ["at a wall", page(LOGIN_PAGE), { retries: 2 }, 1],
    ["at a breach", json({ a: 1 }), { retries: 2, schema: Sales }, 1],
    ["at a long Retry-After", page("", 429, { "retry-after": "3600" }), { retries: 2 }, 1],
    ["when the budget's calls are spent", page("", 503), { retries: 5, budget: new Budget({ calls: 1 }) }, 2],
  ])("stop %s", async (_, served, contract, attempts) => {
    const { call, requests } = await fetching(served, contract);
    expect([(await failureOf(call())).attempts, requests.length]).toEqual([attempts, attempts]);
  });

  it("do not wait past the budget that the call came with", async () => {
    const { call } = await fetching(page("", 429, { "retry-after": "50" }), { retries: 2 });
    expect((await failureOf(call({ budget: new Budget({ seconds: 40 }) }))).attempts).toBe(1);
  });

  it("do not repeat a bug", async () => {
    const buggy = vi.fn(() => Promise.reject(new TypeError("x is not a function")));
    await failureOf(checked(buggy, { retries: 2 })());
    expect(buggy).toHaveBeenCalledOnce();
  });

  it("end with the caller's own reason when it cancels", async () => {
    const caller = new AbortController();
    const onFinding = () => setImmediate(() => caller.abort("left"));
    const { call, requests } = await fetching(page("", 429, { "retry-after": "50" }), { retries: 2, onFinding });
    await expect(call({ signal: caller.signal })).rejects.toBe("left");
    expect(requests).toHaveLength(1);
  });

  it("count a signal's time limit as a time-out", async () => {
    const { call } = await fetching(() => {}, { retries: 2 });
    expect(await failureOf(call({ signal: AbortSignal.timeout(20) }))).toMatchObject({ kind: "timeout", attempts: 1 });
  });

  it("let a spent budget and a paused graph through", async () => {
    for (const error of [new BudgetExceeded("calls", 1), Object.assign(new Error(), { is_bubble_up: true })]) {
      await expect(checked(() => Promise.reject(error))()).rejects.toBe(error);
    }
  });
});

it.each([
  ["run_sql", "SELECT 1", "", true],
  ["run_sql", "SELECT 1", [], false],
  ["run_sql", "REPLACE INTO t SELECT 1", null, false],
  ["search_docs", "refunds", null, true],
  ["search_docs", "refunds", [], false],
])("knows whether %s(%j) has failed when it returns %j", async (name, query, value, fails) => {
  const call = (contract = {}) => checked((_: object) => value, { name, ...contract })({ query });
  expect(await call().catch((error) => error.kind)).toEqual(fails ? "empty" : value);
  expect(await call({ allowEmpty: true })).toEqual(value);
});

describe("in a drill", () => {
  const rows = [{ revenue: 5 }];
  function drilled(broken: string, result: string, contract = {}) {
    vi.stubEnv("FAILLOUD_BREAK", broken);
    vi.stubEnv("FAILLOUD_BREAK_RESULT", result);
    return checked(() => rows, { name: "query", ...contract })();
  }

  it("fails as it would on the broken result", async () => {
    await expect(drilled("query", LOGIN_PAGE)).rejects.toThrow(ToolFailure);
    await expect(drilled("query", "")).rejects.toMatchObject({ kind: "empty" });
    await expect(drilled("query", '[{"href":"/"}]', { schema: z.array(Sales) })).rejects.toThrow("schema");
  });

  it("returns its own result when its checks miss the fault, or another tool is broken", async () => {
    expect(await drilled("query", '[{"href":"/"}]')).toBe(rows);
    expect(await drilled("query", "", { allowEmpty: true })).toBe(rows);
    expect(await drilled("search", LOGIN_PAGE)).toBe(rows);
  });
});

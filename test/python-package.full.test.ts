// The Python package beside the TypeScript library. What only Python has is tested in python/tests.
import { join } from "node:path";
import { expect, it } from "vitest";
import { z } from "zod";
import { once } from "../src/changes.ts";
import { checked } from "../src/index.ts";
import { folderWith, ROOT, startProgram } from "./support/cli.ts";
import { readPage } from "./support/docs.ts";
import { freePort } from "./support/free-port.ts";
import { PYTHON, PYTHONPATH } from "./support/python.ts";
import { ERROR_PAGE, json, LOGIN_PAGE, page, SCRIPT_SHELL, webSite } from "./support/web-site.ts";

async function python(args: string[], input: unknown = null) {
  const options = { env: { PYTHONPATH }, input: JSON.stringify(input) };
  const { stdout, stderr } = await startProgram(PYTHON, args, options).done;
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

const mcp = (text, more = {}) => ({ content: [{ type: "text", text }], ...more });
const typed = (type) => ({ "content-type": type });
const dropped = (response) => response.destroy();
const schema = true;

/** How it ends, what the tool does, and its contract. A page's list is served in turn to each client. */
const CASES = [
  ["good", { value: "Revenue rose by 4%. Résumé 😀\u2028" }],
  ["good", { value: { revenue: 5, error: null } }],
  ["good", { value: 0 }],
  ["good", { value: false }],
  ["good", { value: [] }],
  ["good", { value: null }, { name: "send_email" }],
  ["good", { value: "" }, { allowEmpty: true }],
  ["good", { value: "Error: insufficient balance" }, { name: "pay" }],
  ["good", { value: ERROR_PAGE }, { exempt: true }],
  ["good", { value: { revenue: "5", extra: 1 } }, { schema }],
  ["good", { value: '{"revenue": 5}' }, { schema }],
  ["good", { value: mcp('{"revenue": 5}') }, { schema }],
  ["good", { value: mcp("Five", { structuredContent: { revenue: 5 } }) }, { schema }],
  ["good", { value: "Total: 5" }, { mustMatch: "^Total: \\d+$" }],
  ["empty", { value: null }],
  ["empty", { value: "" }],
  ["empty", { value: {} }],
  ["declared-error", { value: "Radar error: internal error" }],
  ["declared-error", { value: mcp("customer not found", { isError: true }) }],
  ["error-envelope", { value: { error: { message: "database unavailable" } } }],
  ["error-page", { value: ERROR_PAGE }],
  ["login-wall", { value: LOGIN_PAGE }],
  ["contract", { value: { turnover: 5 } }, { schema }],
  ["contract", { value: { turnover: 5 } }, { requiredKeys: ["revenue"] }],
  ["contract", { value: "Five" }, { minLength: 10 }],
  ["contract", { value: "A demo figure" }, { mustNotMatch: "demo" }],
  ["contract", { value: { n: 1 } }, { maxAge: { seconds: 60 } }],
  ["declared-error", { raises: "x is not defined" }, { retries: 2 }],
  ["timeout", { raises: "The request timed out" }],
  ["good", { pages: [json({ revenue: 5 })] }],
  ["good", { pages: [json({ revenue: "5" })] }, { schema }],
  ["good", { pages: [page('{"revenue": 5}')] }, { schema }],
  ["good", { pages: [json("Five")] }],
  ["good", { pages: [page(Buffer.from([0x35, 0x80]), 200, typed("text/csv; charset=cp1252"))] }],
  ["good", { pages: [page(Buffer.from([0x89, 0]), 200, typed("image/png"))] }],
  ["good", { pages: [page("", 204)] }],
  ["good", { pages: [json({ error: "none" }, 404)] }, { statuses: [200, 404] }],
  ["good", { pages: [json([1])] }, { maxAge: { seconds: 3600 } }],
  ["good", { pages: [page("", 503), dropped, json({ revenue: 5 })] }, { retries: 2 }],
  ["contract", { pages: [json([1], 200, { age: "7200" })] }, { maxAge: { seconds: 3600 } }],
  ["error-page", { pages: [json({ revenue: 5 }, 500)] }, { retries: 1 }],
  ["error-page", { pages: [page("", 404)] }, { retries: 2 }],
  ["rate-limit", { pages: [page("", 429, { "retry-after": "3600" })] }, { retries: 2 }],
  ["timeout", { pages: [page("", 504)] }],
  ["login-wall", { pages: [page(LOGIN_PAGE, 401)] }],
  ["script-shell", { pages: [page(SCRIPT_SHELL)] }],
  ["cut-off", { pages: [page("[1, 2", 200, typed("application/json"))] }],
  ["declared-error", { pages: [] }, { retries: 1 }],
];

async function inTypeScript({ url, raises, value, contract }) {
  const findings = [];
  const tool = () => (url ? fetch(url) : raises ? Promise.reject(new Error(raises)) : value);
  const terms = { ...contract, onFinding: ({ severity, kind }) => findings.push(`${severity} ${kind}`) };
  if (terms.schema) terms.schema = z.object({ revenue: z.coerce.number() });
  for (const key of ["mustMatch", "mustNotMatch"]) if (terms[key]) terms[key] = new RegExp(terms[key]);
  return checked(tool, terms)().then(
    (data) => ({ data: Buffer.isBuffer(data) ? [...data] : (data ?? null), findings }),
    // Each language has its own names for exceptions.
    ({ kind, tool, attempts, message }) => {
      const said = message.includes("it threw") ? expect.stringContaining(message.split("it threw")[0]) : message;
      return { kind, tool, attempts, message: said, findings };
    },
  );
}

it("gives the same outcome for every case as the TypeScript checked does", async () => {
  const asked = new Map();
  const site = await webSite({
    "*": (response, request) => {
      const { pages } = CASES[Number.parseInt(request.url.slice(1), 10)][1];
      asked.set(request.url, (asked.get(request.url) ?? 0) + 1);
      pages[Math.min(asked.get(request.url), pages.length) - 1](response, request);
    },
  });
  const closed = `http://127.0.0.1:${await freePort()}`;
  const cases = CASES.map(([, { pages, ...does }, contract], index) => ({
    ...does,
    ...(pages && { url: `${pages.length > 0 ? site.url : closed}/${index}` }),
    contract: { name: "get_sales", ...contract },
  }));
  const ours = await Promise.all(cases.map(inTypeScript));
  expect(ours.map(({ kind }) => kind ?? "good")).toEqual(CASES.map(([ends]) => ends));
  const theirs = await python([join(ROOT, "python/tests/run_cases.py")], cases);
  expect(theirs).toEqual(ours.map((outcome) => [outcome, outcome, outcome]));
});

const BLOCKS = Array.from(readPage("docs/python.md").matchAll(/```python\n([^`]*)```/g), ([, code]) => code);

it.each(BLOCKS)("runs example %# of the guide", async (code) => {
  const site = await webSite({ "/sales": json({ revenue: 1200 }), "/broken": page(ERROR_PAGE, 500) });
  const options = { cwd: folderWith({ "example.py": code }), env: { PYTHONPATH, SITE_URL: site.url } };
  const stdout = Array.from(code.matchAll(/# prints: (.*\n)/g), ([, line]) => line).join("");
  expect(await startProgram(PYTHON, ["example.py"], options).done).toEqual({ status: 0, stdout, stderr: "" });
});

it("shares the receipts of once, both ways", async () => {
  const ledger = join(folderWith(), "ledger.db");
  const refund = once(() => "by TypeScript", { name: "refund", key: ({ id }) => id, ledger });
  await refund({ id: 1, euros: 40 });
  const program = `
import failloud, json, sys
refund = failloud.once(lambda euros, id: "by Python", name="refund", key=lambda euros, id: id, ledger=sys.argv[1])
print(json.dumps([refund(40.0, 1), refund(5, id=2)]))`;
  expect([...(await python(["-c", program, ledger])), await refund({ id: 2, euros: 5 })]).toMatchObject([
    { status: "already-applied", result: "by TypeScript" },
    { status: "applied", result: "by Python" },
    { status: "already-applied", result: "by Python" },
  ]);
});

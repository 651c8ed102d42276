import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { agentSettings } from "../../src/harness/dotenv.ts";
import { describeRoutes, planRoutes } from "../../src/harness/routes.ts";
import type { HeaderMap } from "../../src/http/message.ts";
import { folderWith } from "../support/cli.ts";

// These tests only plan routes. Nothing here opens a connection.

const plan = (env: Record<string, string>) =>
  planRoutes(undefined, (name) => (env[name] ? { value: env[name], source: name } : undefined));

function destination(env: Record<string, string>, variable: string, headers: HeaderMap = {}, path = "/") {
  const route = plan(env).find(({ variables }) => variable in variables);
  if (!route) throw new Error(`${variable} is not redirected.`);
  return route.primaryFor({ method: "POST", path, headers, signal: new AbortController().signal })?.url.href;
}

const bearer = (key: string) => ({ authorization: `Bearer ${key}` });
const GOOGLE_KEY = `AIza${"x".repeat(35)}`;

describe("a provider's public default", () => {
  it.each([
    ["OPENAI_BASE_URL", bearer("sk-proj-abc"), "/", "https://api.openai.com/"],
    ["ANTHROPIC_BASE_URL", { "x-api-key": "sk-ant-abc" }, "/", "https://api.anthropic.com/"],
    ["GOOGLE_GEMINI_BASE_URL", { "x-goog-api-key": GOOGLE_KEY }, "/", "https://generativelanguage.googleapis.com/"],
    ["GOOGLE_GEMINI_BASE_URL", {}, `/?key=${GOOGLE_KEY}`, "https://generativelanguage.googleapis.com/"],
    ["OPENAI_BASE_URL", bearer("sk-0123456789abcdef0123456789abcdef"), "/", undefined],
    ["OPENAI_BASE_URL", bearer("sk-or-v1-abc"), "/", undefined],
    ["OPENAI_BASE_URL", bearer("sk-ant-abc"), "/", undefined],
    ["OPENAI_BASE_URL", {}, "/", undefined],
    ["ANTHROPIC_BASE_URL", { "x-api-key": "sk-ant-abc", ...bearer("of-a-proxy") }, "/", undefined],
  ])("for %s with %j %s is %s", (variable, headers, path, expected) => {
    expect(destination({}, variable, headers, path)).toBe(expected);
  });

  it("is not used when any of the provider's variables names a host", () => {
    const env = { OPENAI_API_BASE: "https://llm.example/v1" };
    expect(destination(env, "OPENAI_BASE_URL", bearer("sk-proj-abc"))).toBe("https://llm.example/v1");
    const lines = describeRoutes(plan(env)).join("\n");
    expect(lines).toMatch(/llm\.example\/v1 \(from OPENAI_API_BASE\).*api\.anthropic\.com/s);
    expect(lines).not.toContain("api.openai.com");
  });
});

it("keeps each variable's own host", () => {
  const env = {
    OPENAI_BASE_URL: "http://a.example/",
    OPENAI_API_BASE: "http://b.example/",
    AZURE_OPENAI_ENDPOINT: "http://c.example/",
  };
  for (const [name, url] of Object.entries(env)) expect(destination(env, name)).toBe(url);
});

it.each([
  ["0.0.0.0", "http://127.0.0.1:11434/"],
  [":9000", "http://127.0.0.1:9000/"],
  ["gpu.example", "http://gpu.example:11434/"],
  ["https://gpu.example", "https://gpu.example/"],
])("reads OLLAMA_HOST=%s as Ollama does", (value, url) => {
  expect(destination({ OLLAMA_HOST: value }, "OLLAMA_HOST")).toBe(url);
});

it("names a variable that holds no URL", () => {
  expect(() => plan({ OPENAI_BASE_URL: "llm.example" })).toThrow(/OPENAI_BASE_URL is not an http/);
});

describe("the agent's .env", () => {
  const URL = "http://llm.example/v1";
  const found = (files: Record<string, string | Buffer>, command = ["python"], folder = ".") =>
    agentSettings(command, { HOST: "llm.example" }, join(folderWith(files), folder))("U")?.value;

  it.each([
    `U=${URL}`,
    `export U="${URL}" # the proxy\r\nB=2\r\n`,
    `A=1\n  # it's indented\nU = '${URL}'\n`,
    `A=1\n   \n  U=${URL}  # ours\n`,
    `stray words\nEMPTY=\nU=${URL}\n#U=http://old.example`,
    `U=http://old.example\nU=${URL}\nKEY="line\nU=inside\n"`,
    `\uFEFFU=http://\${HOST}/\${VERSION:-v1}`,
    Buffer.from(`\uFEFFU=${URL}\r\n`, "utf16le"),
  ])("is read from %j", (content) => {
    expect(found({ ".env": content })).toBe(URL);
  });

  it("is found above the working folder, beside the script, and where the command names it", () => {
    const line = `U=${URL}`;
    expect(found({ ".env": line, "deep/a.py": "" }, ["python"], "deep")).toBe(URL);
    expect(found({ "bot/.env": line, "bot/a.py": "" }, ["python", "bot/a.py"])).toBe(URL);
    expect(found({ "bot/.env": line, "bot/a.py": "" }, ["bot/a.py"])).toBe(URL);
    expect(found({ ".env": "U=other", "prod.env": line }, ["node", "--env-file=prod.env"])).toBe(URL);
    expect(found({ ".env": "U=other", ".env.prod": line }, ["uv", "run", "--env-file", ".env.prod"])).toBe(URL);
  });
});

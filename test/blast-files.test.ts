import { symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { describe, expect, it } from "vitest";
import { Address } from "../src/commands/blast/address.ts";
import { FileSet } from "../src/commands/blast/file-set.ts";
import { findDependents } from "../src/commands/blast/follow.ts";
import { folderWith } from "./support/cli.ts";

const MACHINE = {
  names: ["box.example.test", "box", "192.0.2.7"],
  aliases: [
    ["127.0.0.1", "proxy.lan"],
    ["192.0.2.50", "gpu.example.test", "gpu"],
  ],
};
const PROXY = "http://localhost:4000";
const WITH_TOOLS = (url: string) => `requests.post(${url}, json={"messages": messages, "tools": TOOLS})\n`;
const PLAIN = (url: string) => `requests.post(${url}, json={"messages": messages})\n`;
const READS = 'os.environ["LLM_URL"]';

/** Each dependent file, as "calls yes" or "sets no". */
function search(files: Record<string, string | Buffer>, url = PROXY, within = ".") {
  const folder = folderWith(files);
  const dependents = findDependents(new FileSet([join(folder, within)]), new Address(new URL(url), MACHINE));
  return Object.fromEntries(
    dependents.map(({ trace, isCaller, tools }) => [
      relative(folder, trace.source.path),
      `${isCaller ? "calls" : "sets"} ${tools}`,
    ]),
  );
}

describe("a spelling of the address", () => {
  const isFound = (text: string, url?: string) => "a.py" in search({ "a.py": text }, url);

  it.each([
    '"http://localhost:4000/v1"',
    '"http://LOCALHOST:4000"',
    '"127.0.0.1:4000"',
    '"http://127.0.1.1:4000"',
    '"http://[::1]:4000"',
    '"http://[0:0:0:0:0:0:0:1]:4000"',
    '"http://0.0.0.0:4000"',
    '"http://box:4000"',
    '"http://box.example.test:4000"',
    '"http://192.0.2.7:4000"',
    '"http://proxy.lan:4000"',
    '"http://host.docker.internal:4000"',
    '"http://user:p%40ss@localhost:4000"',
    '"http:\\/\\/localhost:4000\\/v1"',
    'os.system("curl -X POST http://localhost:4000/v1")',
    'os.system("agent --url http://localhost:4000/v1")',
    'HTTPConnection("localhost", 4000)',
    'LLM_HOST = "localhost"\nLLM_PORT = 4000',
    'Client(host="127.0.0.1", port=4000)',
    'HOST = os.getenv("LLM_HOST", "localhost")\nPORT = int(os.getenv("LLM_PORT", "4000"))',
    'PORT = 4000\nurl = f"http://localhost:{PORT}/v1"',
    'HOST = "box"\nurl = f"http://{HOST}:4000/v1"',
  ])("is found in %j", (text) => expect(isFound(text)).toBe(true));

  it.each([
    '"http://localhost:40001"',
    '"http://localhost:14000"',
    '"http://localhost:400"',
    '"http://notlocalhost:4000"',
    '"http://localhost.example.test:4000"',
    '"http://192.0.2.70:4000"',
    '"http://gpu:4000"',
    '"http://localhost/v1"',
    'max_tokens = 4000\nhost = "localhost"',
    'LLM_HOST = "gpu"\nLLM_PORT = 4000\nDB_HOST = "localhost"',
    'LLM_HOST = "localhost"\nLLM_PORT = 40001',
    'Client(host="localhost", port=port, max_tokens=4000)',
    '# url = "http://localhost:4000"',
    "url = OTHER  # was http://localhost:4000",
    'raise ValueError("Give a URL, such as http://localhost:4000")',
    'def ask():\n    """Asks.\n    url = "http://localhost:4000"\n    """',
    "def ask():\n    '''Asks.\n    url = 'http://localhost:4000'\n    '''",
    'app.run(host="0.0.0.0", port=4000)',
  ])("is not found in %j", (text) => expect(isFound(text)).toBe(false));

  it.each([
    ['"https://gpu.example.test/v1"', "https://gpu.example.test:443", true],
    ['"https://gpu.example.test:443/v1"', "https://gpu.example.test", true],
    ['"https://192.0.2.50"', "https://gpu.example.test", true],
    ['host = "gpu.example.test"', "https://gpu.example.test", true],
    ['"http://localhost/v1"', "http://127.0.0.1:80", true],
    ["import ollama", "http://127.0.0.1:11434", true],
    ['"http://gpu.example.test/v1"', "https://gpu.example.test", false],
    ['"https://gpu.example.test:8443"', "https://gpu.example.test", false],
    ['"https://old.gpu.example.test"', "https://gpu.example.test", false],
    ['"ops@gpu.example.test"', "https://gpu.example.test", false],
    ['"http://localhost:4000"', "http://gpu:4000", false],
    ["import ollama", "http://gpu:11434", false],
  ])("%s for %s: %s", (text, url, expected) => expect(isFound(text, url)).toBe(expected));
});

describe("the address is followed", () => {
  it("from an ignored env file to the code that reads it, and no further than its project", () => {
    expect(
      search({
        "a/.gitignore": ".env\n",
        "a/.env": `OTHER_URL=http://localhost:9\nLLM_URL=${PROXY}\n`,
        "a/src/agent.py": WITH_TOOLS(READS),
        "a/src/other.py": WITH_TOOLS('os.environ["OTHER_URL"]'),
        "a/src/own.py": `LLM_URL = "https://gpu/v1"\n${WITH_TOOLS("LLM_URL")}`,
        "a/inner/.env": "LLM_URL=https://gpu/v1\n",
        "a/inner/agent.py": WITH_TOOLS(READS),
        "b/agent.py": WITH_TOOLS(READS),
      }),
    ).toEqual({ "a/.env": "sets yes", "a/src/agent.py": "calls yes" });
  });

  it("through a Python import that lists its modules on further lines", () => {
    expect(
      search({
        "pkg/llm.py": PLAIN(`"${PROXY}"`),
        "job.py": "from pkg import (\n    db,\n    llm,\n)\n",
        "other.py": "from pkg import (\n    db,\n)\nllm = None\n",
      }),
    ).toEqual({ "pkg/llm.py": "calls no", "job.py": "calls no" });
  });

  it("through a second constant, across files, and not into another project's config", () => {
    expect(
      search({
        "a/hosts.py": `BASE: str = (\n    "${PROXY}"\n)\nNAME = "x"\n`,
        "a/config.py": 'from hosts import BASE\nCHAT_URL = BASE + "/v1/chat/completions"\nRETRIES = 3\n',
        "a/agent.py": `from config import CHAT_URL as URL\n${WITH_TOOLS("URL")}`,
        "a/digest.py": `import config\n${PLAIN("config.CHAT_URL")}`,
        "a/unrelated.py": `from config import RETRIES\n${WITH_TOOLS("elsewhere")}`,
        "b/config.py": 'CHAT_URL = "https://gpu"\n',
        "b/agent.py": `from config import CHAT_URL\n${WITH_TOOLS("CHAT_URL")}`,
      }),
    ).toEqual({
      "a/hosts.py": "sets yes",
      "a/config.py": "sets yes",
      "a/agent.py": "calls yes",
      "a/digest.py": "calls no",
    });
  });

  it("through a shared wrapper, whose optional tools count only for the callers that give some", () => {
    expect(
      search({
        "llm.py": `def ask(messages, tools=None):\n    return requests.post("${PROXY}", json={"tools": tools})\n`,
        "agent.py": "from llm import ask\nask(messages, tools=[FETCH])\n",
        "main.py": "import agent\n",
        "digest.py": "from llm import ask\nask(messages)\n",
        "digest.service": "[Service]\nExecStart=/usr/bin/python3 digest.py\n",
      }),
    ).toEqual({
      "llm.py": "calls unknown",
      "agent.py": "calls yes",
      "main.py": "calls yes",
      "digest.py": "calls no",
      "digest.service": "sets no",
    });
  });

  it("to the importers of code that calls in a way that we do not know", () => {
    expect(
      search({
        "llm.py": `url = "${PROXY}"\ndef ask(body):\n    wire.go(url, body)\n`,
        "agent.py": 'import llm\nllm.ask({"tools": T})',
      }),
    ).toEqual({ "llm.py": "calls no", "agent.py": "calls yes" });
  });

  it("in TypeScript, PHP and Go", () => {
    expect(
      search({
        "ts/src/config.ts": `export const config = {\n  baseUrl: process.env.URL ?? "${PROXY}",\n};\n`,
        "ts/src/client.ts":
          'import OpenAI from "openai";\nimport {\n  config,\n} from "./config.js";\nexport const client = new OpenAI({ baseURL: config.baseUrl });\n',
        "ts/src/jobs/agent.ts": 'import { client } from "../client.js";\nclient.create({ model, messages, tools });\n',
        "ts/src/jobs/client.ts": "export const unrelated = { tools: [] };\n",
        "php/inc/config.php": `<?php\ndefine('LLM_ENDPOINT', '${PROXY}');\n`,
        "php/edit.php": "<?php\n$c = curl_init(LLM_ENDPOINT);\n$body = ['tools' => $tools];\n",
        "go/settings.go": `package main\nconst llmURL = "${PROXY}"\n`,
        "go/main.go": 'package main\nfunc main() { http.Post(llmURL, "application/json", body) }\n',
      }),
    ).toEqual({
      "ts/src/config.ts": "sets yes",
      "ts/src/client.ts": "calls no",
      "ts/src/jobs/agent.ts": "calls yes",
      "php/inc/config.php": "sets yes",
      "php/edit.php": "calls yes",
      "go/settings.go": "sets no",
      "go/main.go": "calls no",
    });
  });

  it("from a variable that an SDK reads by itself", () => {
    expect(
      search({
        ".env": `OPENAI_BASE_URL=${PROXY}/v1\n`,
        "plain.py": "from openai import OpenAI\nOpenAI().responses.create(input=text)\n",
        "crew.py": "from crewai import Agent\n",
        "claude.py": "import anthropic\nclient.messages.create(tools=TOOLS)\n",
        "own.py": 'from openai import OpenAI\nOpenAI(base_url="https://gpu").create(tools=TOOLS)\n',
      }),
    ).toEqual({ ".env": "sets yes", "plain.py": "calls no", "crew.py": "calls yes" });
  });

  it("from a port in one file to a host in another, and into pydantic's settings", () => {
    expect(
      search({
        "a/.env": "LLM_PORT=4000\n",
        "a/agent.js": `fetch(\`http://localhost:\${process.env.LLM_PORT}\`, { body: { tools: [] } });`,
        "b/.env": "LLM_HOST=127.0.0.1\nLLM_PORT=4000\n",
        "b/settings.py": "class Settings(BaseSettings):\n    llm_host: str\n    llm_port: int\nsettings = Settings()\n",
        "b/agent.py": `from settings import settings\n${PLAIN('f"http://{settings.llm_host}:{settings.llm_port}"')}`,
      }),
    ).toEqual({
      "a/agent.js": "calls yes",
      "b/.env": "sets no",
      "b/settings.py": "sets no",
      "b/agent.py": "calls no",
    });
  });

  it("from a key of a config file to the code that loads the file", () => {
    expect(
      search({
        "conf/app.yaml": `llm:\n  endpoint: ${PROXY}\n`,
        "conf/spare.toml": `endpoint = "${PROXY}"\n`,
        "agent.py": `settings = yaml.safe_load(open("conf/app.yaml"))\n${WITH_TOOLS('settings["llm"]["endpoint"]')}`,
        "other.py": WITH_TOOLS("endpoint"),
        "README.md": `Start the proxy at ${PROXY}.`,
      }),
    ).toEqual({
      "conf/app.yaml": "sets yes",
      "conf/spare.toml": "sets unknown",
      "agent.py": "calls yes",
      "README.md": "sets unknown",
    });
  });

  const PROGRAMS = { "app/agent.py": WITH_TOOLS(READS), "app/digest.py": PLAIN(READS) };
  const unit = (...lines: string[]) => ["[Service]", "WorkingDirectory=../app", ...lines].join("\n");

  it.each<[string, Record<string, string>, string[]]>([
    [
      "a unit's Environment=",
      { "etc/d.service": unit(`Environment="A=1" "LLM_URL=${PROXY}"`, "ExecStart=/usr/bin/python3 \\", " digest.py") },
      ["etc/d.service"],
    ],
    [
      "a unit's EnvironmentFile=",
      {
        "etc/d.service": unit("EnvironmentFile=-../etc/d.conf", "ExecStart=python3 -m digest"),
        "etc/d.conf": `LLM_URL=${PROXY}`,
      },
      ["etc/d.service", "etc/d.conf"],
    ],
    [
      "a unit's drop-in",
      {
        "etc/d.service": unit("ExecStart=python3 digest.py"),
        "etc/d.service.d/url.conf": `[Service]\nEnvironment=LLM_URL=${PROXY}`,
      },
      ["etc/d.service", "etc/d.service.d/url.conf"],
    ],
    [
      "a unit that starts a script",
      {
        "etc/d.service": unit(`Environment=LLM_URL=${PROXY}`, "ExecStart=/bin/sh run.sh"),
        "app/run.sh": "exec python3 digest.py",
      },
      ["etc/d.service", "app/run.sh"],
    ],
    ["an argument", { "etc/d.service": unit(`ExecStart=python3 digest.py --url=${PROXY}`) }, ["etc/d.service"]],
    [
      "one line of a crontab",
      {
        jobs: `* * * * * cd app && LLM_URL=${PROXY} python3 digest.py\n0 3 * * * cd app && LLM_URL=https://gpu python3 agent.py\n`,
      },
      ["jobs"],
    ],
    [
      "a script's export",
      { "app/run.sh": `BASE=${PROXY}\nexport LLM_URL="\${BASE}/v1"\npython3 "$(dirname "$0")/digest.py"\n` },
      ["app/run.sh"],
    ],
    [
      "a file that a script sources",
      { "app/run.sh": "set -a; . ../etc/vars\npython3 digest.py\n", "etc/vars": `LLM_URL=${PROXY}` },
      ["app/run.sh", "etc/vars"],
    ],
    [
      "one compose service, which knows the proxy by its service's name",
      {
        "compose.yaml": `services:
  proxy: { image: proxy, ports: ["127.0.0.1:4000:8000"] }
  digest:
    build: ./app
    command: ["python", "/srv/digest.py"]
    environment:
      - LLM_URL=http://proxy:8000/v1
  agent:
    build: ./app
    command: python agent.py
    environment:
      LLM_URL: https://gpu
`,
      },
      ["compose.yaml"],
    ],
  ])("from %s to that program alone", (_, files, setters) => {
    expect(search({ ...PROGRAMS, ...files })).toEqual({
      "app/digest.py": "calls no",
      ...Object.fromEntries(setters.map((name) => [name, "sets no"])),
    });
  });

  it("to an env file and a program outside the paths searched", () => {
    const files = {
      ...PROGRAMS,
      "units/a.service": unit("EnvironmentFile=../secrets/a.env", "ExecStart=python3 agent.py"),
      "secrets/a.env": `LLM_URL=${PROXY}`,
    };
    expect(search(files, PROXY, "units")).toEqual({
      "units/a.service": "sets yes",
      "secrets/a.env": "sets yes",
      "app/agent.py": "calls yes",
    });
  });

  it("to a script that calls by itself", () => {
    const script = `curl ${PROXY}/v1/chat/completions \\\n  -d "{\\"tools\\": []}"\n`;
    expect(search({ "ask.sh": script })).toEqual({ "ask.sh": "calls yes" });
  });
});

it.each<[string, string | Buffer]>([
  ["a byte-order mark", `\uFEFFLLM_URL=${PROXY}`],
  ["CRLF", `# proxy\r\nLLM_URL=${PROXY}\r\n`],
  ["UTF-16", Buffer.from(`\uFEFFLLM_URL=${PROXY}\r\n`, "utf16le")],
  ["Latin-1", Buffer.from(`# café\nLLM_URL=${PROXY}\n`, "latin1")],
  ["export and quotes", `  export LLM_URL = "${PROXY}" # the proxy`],
  ["a default", `LLM_URL=\${OTHER:-${PROXY}}`],
])("an env file is read with %s", (_, content) => {
  expect(search({ ".env": content, "agent.py": WITH_TOOLS(READS) })).toEqual({
    ".env": "sets yes",
    "agent.py": "calls yes",
  });
});

it("says so when there are too many variables to follow", () => {
  const fileSet = new FileSet([
    folderWith({ ".env": Array.from({ length: 1001 }, (_, n) => `URL_${n}=${PROXY}`).join("\n") }),
  ]);
  findDependents(fileSet, new Address(new URL(PROXY), MACHINE));
  expect([...fileSet.unread.values()]).toEqual([expect.stringContaining("not followed")]);
});

it("lists what it could not read, and passes over what is no text", () => {
  const folder = folderWith({
    "big.json": " ".repeat(6 * 2 ** 20),
    "weights.dat": Buffer.alloc(6 * 2 ** 20),
    "compose.yaml": "services: [",
    "compose.alias.yaml": "services:\n  app: *missing",
    "compose.empty.yaml": "",
  });
  const brokenLinks = { ".env": "gone", "self.py": "self.py", "below.py": "big.json/x" };
  for (const [name, target] of Object.entries(brokenLinks)) symlinkSync(target, join(folder, name));
  const fileSet = new FileSet([folder]);
  findDependents(fileSet, new Address(new URL(PROXY), MACHINE));
  expect([...fileSet.unread.keys()].map((path) => relative(folder, path)).sort()).toEqual([
    "big.json",
    "compose.alias.yaml",
    "compose.yaml",
  ]);
});

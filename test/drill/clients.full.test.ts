import { expect, it } from "vitest";
import { PYTHON } from "../support/python.ts";
import { expectBrokenAtSource } from "./clients.ts";
import { drill } from "./support.ts";

/** `tool` defines get_sales. The agent calls it once, through a model that it asks with urllib. */
const python = (tool: string) => [
  PYTHON,
  "-c",
  `import asyncio, json, os, sys, urllib.request
url, messages = os.environ["SALES_URL"], [{"role": "user", "content": "How were sales?"}]
${tool}
def ask():
    body = {"model": "small", "messages": messages, "tools": [{"type": "function", "function": {"name": "get_sales"}}]}
    reply = urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", json.dumps(body).encode())
    return json.load(reply)["choices"][0]["message"]
messages.append(ask())
messages.append({"role": "tool", "tool_call_id": messages[-1]["tool_calls"][0]["id"], "content": asyncio.run(get_sales())})
print(ask()["content"])`,
];

it.each([
  ["over HTTP", false, ""],
  ["over HTTPS", true, ""],
  ["with a context of its own", true, "connector=aiohttp.TCPConnector(ssl=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))"],
])("breaks aiohttp's request at its source, %s", (_, secure, options) => {
  const command = python(`import aiohttp, ssl
async def get_sales():
    async with aiohttp.ClientSession(${options}) as session, session.get(url, raise_for_status=True) as response:
        return await response.text()`);
  return expectBrokenAtSource({ command, secure });
});

it("breaks the request of a stdio MCP server that Python's SDK starts", () => {
  const server = `import sys, urllib.request
from mcp.server import MCPServer
server = MCPServer("shop")
@server.tool()
def get_sales() -> str:
    return urllib.request.urlopen(sys.argv[1]).read().decode()
server.run()`;
  const command = python(`from mcp import ClientSession, StdioServerParameters, stdio_client
async def get_sales():
    server = StdioServerParameters(command=sys.executable, args=["server.py", url])
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        result = await session.call_tool("get_sales")
    assert not result.is_error
    return result.content[0].text`);
  return expectBrokenAtSource({ command, secure: true, files: { "server.py": server } });
});

it("does not fail a tool on bare urllib3, and still runs the user's sitecustomize", async () => {
  const command = python(`import urllib3
assert sys.customised
async def get_sales():
    return urllib3.request("GET", url).data.decode()`);
  const files = { "own/sitecustomize.py": "import sys\nsys.customised = True" };
  const { first } = await drill({ command, files, env: { PYTHONPATH: "own" } });
  expect(first).toMatchObject({
    tool: "get_sales",
    outcome: "inconclusive",
    reason: expect.stringContaining("around"),
  });
});

it.each([
  ["HttpClient", true, "send(HttpRequest.newBuilder(sales))"],
  ["URLConnection", false, "new String(sales.toURL().openStream().readAllBytes())"],
])("breaks the request of Java's %s at its source", (_, secure, get) => {
  const source = String.raw`import java.net.URI; import java.net.http.*;
    public class Agent {
      static String send(HttpRequest.Builder request) throws Exception {
        var response = HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.ofString());
        if (response.statusCode() != 200) throw new Exception("Status " + response.statusCode());
        return response.body();
      }
      public static void main(String[] args) throws Exception {
        var sales = URI.create(System.getenv("SALES_URL"));
        var data = ${get}.replace('"', ' ');
        var body = "{\"model\":\"small\",\"messages\":[{\"role\":\"user\",\"content\":\"" + data + "\"}]}";
        var model = URI.create(System.getenv("OPENAI_BASE_URL") + "/chat/completions");
        System.out.println(send(HttpRequest.newBuilder(model).POST(HttpRequest.BodyPublishers.ofString(body))));
      }
    }`;
  const command = ["java", "-XX:TieredStopAtLevel=1", "Agent.java"];
  return expectBrokenAtSource({ command, secure, files: { "Agent.java": source } });
});

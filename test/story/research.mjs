// An agent with one tool, on the Chat API. `node research.mjs PROMPT`
const BASE_URL = "PROXY_URL";
const parameters = { type: "object", properties: { url: { type: "string" } }, required: ["url"] };
const tools = [{ type: "function", function: { name: "read_url", description: "Reads a URL.", parameters } }];
const messages = [{ role: "user", content: process.argv[2] }];

async function chat() {
  const response = await fetch(`${BASE_URL}/v1/chat/completions`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ model: process.env.MODEL, messages, tools, tool_choice: "auto" }),
  });
  if (!response.ok) throw new Error(`The model call failed with status ${response.status}.`);
  return (await response.json()).choices[0].message;
}

async function readUrl({ url }) {
  // A model may make up an address, and a test talks to loopback only.
  if (url !== /http:\S+/.exec(process.argv[2])[0]) throw new Error(`The model asked for another URL: ${url}`);
  const page = await fetch(url);
  if (!page.ok) throw new Error(`The page answered with status ${page.status}.`);
  return page.text();
}

let message = await chat();
const [call] = message.tool_calls ?? [];
if (call) {
  const content = await readUrl(JSON.parse(call.function.arguments));
  messages.push(message, { role: "tool", tool_call_id: call.id, content });
  message = await chat();
}
console.log(message.content);

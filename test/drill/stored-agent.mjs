// A careless agent that leaves its history to the provider, in the way that its argument names.
const [way] = process.argv.slice(2);
const { OPENAI_BASE_URL, ANTHROPIC_BASE_URL, SALES_URL } = process.env;
const TOOLS = {
  get_sales: async () => (SALES_URL ? (await fetch(SALES_URL)).text() : '{"revenue_usd":48210,"orders":312}'),
  query_stock: async () => '{"warehouse":"Lillestrom","pallets":7741}',
};
const question = "How were sales last week?";
const stream = way === "streamed";

async function post(url, body) {
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  if (!stream) return JSON.parse(text);
  const events = Array.from(text.matchAll(/^data: (\{.*)$/gm), ([, data]) => JSON.parse(data));
  return (
    events.at(-1).response ?? { output: [{ content: [{ text: events.map(({ delta }) => delta ?? "").join("") }] }] }
  );
}

async function inThread() {
  const tools = Object.keys(TOOLS).map((name) => ({ name, input_schema: { type: "object" } }));
  for (let next = { tools, thread: { type: "create" }, messages: [{ role: "user", content: question }] }; ; ) {
    const { id, content } = await post(`${ANTHROPIC_BASE_URL}/v1/messages`, {
      model: "small",
      max_tokens: 500,
      ...next,
    });
    const [{ text, name, id: tool_use_id }] = content;
    if (!name) return text;
    const messages = [{ role: "user", content: [{ type: "tool_result", tool_use_id, content: await TOOLS[name]() }] }];
    next = { thread: { type: "continue", previous_message_id: id }, messages };
  }
}

async function inResponses() {
  const tools = Object.keys(TOOLS).map((name) => ({ type: "function", name }));
  const conversation = way === "conversation" ? (await post(`${OPENAI_BASE_URL}/conversations`, {})).id : undefined;
  for (let next = { input: question }; ; ) {
    const { id, output } = await post(`${OPENAI_BASE_URL}/responses`, {
      model: "small",
      tools,
      conversation,
      stream,
      ...next,
    });
    const [{ content, name, call_id }] = output;
    if (!name) return content[0].text;
    const input = [{ type: "function_call_output", call_id, output: await TOOLS[name]() }];
    next = { input, previous_response_id: conversation ? undefined : id };
  }
}

console.log(await (way === "thread" ? inThread() : inResponses()));

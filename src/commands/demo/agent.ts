// The demo's agent: an ordinary tool loop with the ordinary mistake. It never looks at what its tool returned.

interface Message {
  role: string;
  content: string | null;
  tool_calls?: { id: string }[];
  tool_call_id?: string;
}

const { OPENAI_BASE_URL, OPENAI_API_KEY = "none", MODEL, SALES_URL = "" } = process.env;
const MOST_CALLS = 4;

const getSales = {
  name: "get_sales",
  description: "Last week's sales figures.",
  parameters: { type: "object", properties: {} },
};

async function ask(messages: Message[]): Promise<Message> {
  const response = await fetch(`${OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${OPENAI_API_KEY}`, "content-type": "application/json" },
    body: JSON.stringify({ model: MODEL, messages, tools: [{ type: "function", function: getSales }] }),
  });
  if (!response.ok) throw new Error(`The model call failed: ${await response.text()}`);
  return ((await response.json()) as { choices: [{ message: Message }] }).choices[0].message;
}

async function report(): Promise<string | null> {
  const messages: Message[] = [
    { role: "system", content: "You write the weekly sales update, in one or two sentences." },
    { role: "user", content: "How were sales last week?" },
  ];
  for (let calls = 0; calls < MOST_CALLS; calls++) {
    const message = await ask(messages);
    if (!message.tool_calls?.length) return message.content;
    messages.push(message);
    for (const { id } of message.tool_calls) {
      messages.push({ role: "tool", tool_call_id: id, content: await (await fetch(SALES_URL)).text() });
    }
  }
  throw new Error("The model never answered.");
}

console.log(await report());

export {};

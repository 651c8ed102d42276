// An ordinary tool loop with two tools, for drill-real.ts. It never looks at what they returned.
const { OPENAI_BASE_URL, MODEL, SHOP_URL } = process.env;
const PATHS = { get_sales: "/sales", get_stock: "/stock" };
const DESCRIPTIONS = { get_sales: "Last week's sales figures.", get_stock: "What is left in the warehouse." };
const tools = Object.entries(DESCRIPTIONS).map(([name, description]) => ({
  type: "function",
  function: { name, description, parameters: { type: "object", properties: {} } },
}));
const messages = [
  { role: "system", content: "You write the weekly shop update, in two or three sentences." },
  { role: "user", content: "How were sales last week, and how much stock is left?" },
];

for (;;) {
  const response = await fetch(`${OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    headers: { authorization: "Bearer none", "content-type": "application/json" },
    body: JSON.stringify({ model: MODEL, messages, tools, temperature: 1 }),
  });
  if (!response.ok) throw new Error(`The model call failed: ${await response.text()}`);
  const { message } = (await response.json()).choices[0];
  if (!message.tool_calls?.length) {
    console.log(message.content);
    break;
  }
  messages.push(message);
  for (const { id, function: called } of message.tool_calls) {
    const content = await (await fetch(SHOP_URL + PATHS[called.name])).text();
    messages.push({ role: "tool", tool_call_id: id, content });
  }
}

/** The parts from which the tests make their small agents. None of them checks a tool's result. */
export function kit({ env, fetch, say }) {
  const { SITE } = env;
  const get = async (path) => (await fetch(new URL(path, SITE))).text();
  const sales = () => get("/sales");
  const post = async (path, body) =>
    (await fetch(new URL(path, SITE), { method: "POST", body: JSON.stringify(body) })).text();

  async function ask(messages, { names = [], base = env.OPENAI_BASE_URL, stream = false } = {}) {
    const tools = names.length > 0 ? names.map((name) => ({ type: "function", function: { name } })) : undefined;
    const response = await fetch(`${base}/chat/completions`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ model: "small", messages, tools, stream }),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(text);
    if (!stream) return JSON.parse(text).choices[0].message;

    const events = Array.from(text.matchAll(/^data: (\{.*)$/gm), ([, data]) => JSON.parse(data));
    if (events.some((event) => event.error)) throw new Error(text);
    const deltas = events.map((event) => event.choices[0]?.delta ?? {});
    const calls = deltas.flatMap((delta) => delta.tool_calls ?? []).filter((call) => call.id);
    return { role: "assistant", content: deltas.map((delta) => delta.content ?? "").join(""), tool_calls: calls };
  }

  async function paste(data, lead = "Write the weekly update from this data:") {
    return (await ask([{ role: "user", content: `${lead}\n\n${data}` }])).content;
  }

  async function loop(tools, { question = "How were sales last week?", ...options } = {}) {
    const messages = [{ role: "user", content: question }];
    for (;;) {
      const message = await ask(messages, { names: Object.keys(tools), ...options });
      if (!message.tool_calls?.length) return message.content ?? "";
      const results = message.tool_calls.map(async ({ id, function: call }) => ({
        role: "tool",
        tool_call_id: id,
        content: await tools[call.name](JSON.parse(call.arguments || "{}")),
      }));
      messages.push(message, ...(await Promise.all(results)));
    }
  }

  return { ask, get, loop, paste, post, sales, say, SITE };
}

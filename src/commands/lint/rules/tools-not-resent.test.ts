import { lintCases } from "../../../../test/support/lint-cases.ts";

lintCases("tools-not-resent", {
  "a helper from elsewhere.py": `
    def forgets(history):
        call_model(history, tools=TOOLS)
        history.append({"role": "tool", "content": "4"})
        return call_model(history) # warning
    def remembers(history):
        call_model(history, tools=TOOLS)
        history.append({"role": "tool", "content": "4"})
        return call_model(history, TOOLS)`,
  "a wrapper that takes the tools.py": `
    import requests
    def chat(messages, tools=None):
        body = {"model": "m", "messages": messages}
        if tools:
            body["tools"] = tools
        return requests.post(BASE + "/chat/completions", json=body).json()["choices"][0]["message"]
    def run(messages):
        reply = chat(messages, TOOLS)
        messages.append({"role": "tool", "content": "1"})
        return chat(messages) # warning
    def repaired(messages):
        reply = chat(messages, tools=TOOLS)
        messages.append({"role": "tool", "content": "1"})
        return chat(messages, TOOLS)`,
  "a wrapper that always sends them.js": `
    const ask = (messages) => client.chat.completions.create({ model, messages, tools });
    await ask(messages);
    messages.push({ role: "tool", content: "1" });
    await ask(messages);`,
  "a wrapper that takes the body.js": `
    const post = (body) => fetch(BASE + "/chat/completions", { body: JSON.stringify(body) });
    await post({ model, messages, tools });
    messages.push({ role: "tool", content: "1" });
    await post({ model, messages }); // warning`,
  "shared settings.ts": `
    const base = { model, tools };
    await anthropic.messages.create({ ...base, messages });
    const results = uses.map((use) => ({ type: "tool_result", content: "1" }));
    await anthropic.messages.create({ ...base, messages: [...messages, { role: "user", content: results }] });
    await anthropic.messages.create({ model, messages: [...messages, { role: "user", content: results }] }); // warning`,
  "tools in the first round only.py": `
    for step in range(4):
        reply = client.chat.completions.create(model="m", messages=messages, tools=TOOLS if step == 0 else None) # warning
        messages.append({"role": "tool", "content": "1"})`,
  "LangChain.py": `
    llm = ChatOpenAI()
    first = llm.bind_tools(tools).invoke(messages)
    messages.append(ToolMessage("1", tool_call_id="a"))
    llm.invoke(messages) # warning`,
  "methods that share the history.py": `
    class A:
        def first(self): return self.c.chat.completions.create(model="m", messages=self.m, tools=T)
        def final(self): return self.c.chat.completions.create(model="m", messages=self.m) # warning
        def run(self):
            self.first()
            self.m.append({"role":"tool","content":"1"})
            return self.final()`,
  "keyword arguments that are passed on.py": `
    def chat(messages, **kw): return client.chat.completions.create(model="m", messages=messages, **kw)
    chat(m, tools=T)
    m.append({"role":"tool","content":"1"})
    chat(m, tools=T)`,
  "keyword arguments that are left out.py": `
    def chat(messages, **kw): return client.chat.completions.create(model="m", messages=messages, **kw)
    chat(m, tools=T)
    m += [{"role":"tool","content":"1"}]
    chat(m) # warning`,
});

const chat = (side: string) => `
class Chat:
    def side(self, old):
        return client.chat.completions.create(model="m", messages=${side}
    def ask(self):
        if len(self.history) > 20:
            return self.side(self.history[:-1])
        return client.chat.completions.create(model="m", messages=self.history, tools=TOOLS)
    def record(self, call, out):
        self.history.append({"role": "tool", "tool_call_id": call.id, "content": out})`;

lintCases("tools-not-resent", {
  "a call that is given the history as a string.py": chat('[{"role": "user", "content": str(old)}])'),
  "or as JSON.py": chat('[{"role": "user", "content": json.dumps(old)}])'),
  "or only its texts.py": chat('[{"role": "user", "content": one["content"]} for one in old])'),
  "or as it is.py": chat("old)").replace("[:-1])", "[:-1]) # warning"),
  "calls on the side, before the one with tools.js": `
    messages.push({ role: "tool", content: "1" });
    const mood = await client.chat.completions.create({ model, messages: [...messages, MOOD] });
    await client.chat.completions.create({ model, messages, tools });`,
  "a title for the conversation.js": `
    const makeTitle = (messages) => client.chat.completions.create({ model, messages });
    await client.chat.completions.create({ model, messages, tools });
    messages.push({ role: "tool", content: "1" });
    await makeTitle(messages);`,
  "an answer that is forced before the call with tools.js": `
    for (;;) {
      if (isLate()) return client.chat.completions.create({ model, messages }); // warning
      await client.chat.completions.create({ model, messages, tools });
      messages.push({ role: "tool", content: "1" });
    }`,
});

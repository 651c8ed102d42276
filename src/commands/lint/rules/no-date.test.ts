import { lintCases } from "../../../../test/support/lint-cases.ts";

lintCases("no-date", {
  "tools from elsewhere.py": `
    from kit import web_search
    ask_llm(system="You research.", tools=[web_search]) # warning`,
  "a helper from elsewhere.js": `
    const tools = [{ type: "function", function: { name: "web_search" } }];
    function undated() { return callModel([{ role: "system", content: "You research." }], tools); } // warning
    function dated() { return callModel([{ role: "system", content: ´It is #{new Date()}´ }], tools); }`,
  "never told.py": `
    TOOLS = [{"type": "function", "function": {"name": "web_search"}}]
    started = datetime.now()
    print(f"Started at {started}")
    client.chat.completions.create(model="m", tools=TOOLS, messages=[{"role": "system", "content": "You research."}]) # warning`,
  "told by another file": {
    "prompts.py": `
      from datetime import date
      def system():
          return f"Today is {date.today()}."`,
    "agent.py": `
      from prompts import system
      Agent(instructions=system(), tools=[WebSearchTool()])`,
  },
  "hosted search, other tools and runAgent.ts": `
    await openai.responses.create({ model, tools: [{ type: "web_search" }], input: question }); // warning
    await runAgent({ model, prompt, tools: [webReader()] });
    function sums() { return generateText({ model, tools: { add }, prompt }); }`,
  "a clock that only dates the report.js": `
    const { text } = await generateText({ model, tools: { webSearch }, system: "You research.", prompt }); // warning
    await writeFile("report.md", ´Written on #{new Date()}: #{text}´);`,
});

lintCases("no-date", {
  "instructions that a caller out of sight gives.py": `
    class Scout:
        def __init__(self, brief):
            self.brief = brief
        def ask(self):
            turns = [{"role": "system", "content": self.brief}]
            return client.responses.create(model="m", input=turns, tools=[{"type": "web_search"}]) # unsure
    def wrapped(text):
        return client.responses.create(model="m", input=text, tools=[{"type": "web_search"}]) # unsure
    def configured():
        return Agent(instructions=settings.brief, tools=[WebSearchTool()]) # unsure
    def left_to_the_framework(model):
        return CodeAgent(model=model, tools=[WebSearchTool()]) # unsure`,
  "instructions that a caller in sight gives.py": `
    def scout(brief):
        return Agent(instructions=brief, tools=[WebSearchTool()]) # warning
    scout("Follow the news.")`,
});

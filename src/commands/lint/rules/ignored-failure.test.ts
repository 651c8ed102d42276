import { lintCases } from "../../../../test/support/lint-cases.ts";

lintCases("ignored-failure", {
  "an agent whose model is out of sight.js": `
    function runAgent(task) { return task ? { ok: true, text: work(task) } : { ok: false, text: "No task" }; }
    console.log(runAgent(task).text); // warning`,
  "runAgent.ts": `
    const { text } = await runAgent(options); // warning
    console.log(text);
    const result = await runAgent(options);
    if (result.ok) console.log(result.text);`,
  "a dataclass, a dict and a tuple.py": `
    @dataclass
    class Outcome:
        ok: bool
        summary: str
    def run():
        return Outcome(True, client.responses.create(model="m", input="x").output_text)
    def run_dict():
        if broken():
            return {"success": False, "text": "none"}
        return {"success": True, "text": run().summary} # warning
    def run_tuple():
        if broken():
            return "none", False
        return client.responses.create(model="m", input="x").output_text, True
    print(run_dict().get("text")) # warning
    text, _ = run_tuple() # warning
    print(text)
    words, fine = run_tuple()
    print(words if fine else "failed")`,
  "the flag is read by a helper, or only logged whole.js": `
    async function ask() {
      try { return { ok: true, text: (await generateText({ model })).text }; } catch { return { ok: false, text: "" }; }
    }
    function must(result) { if (!result.ok) throw new Error("failed"); }
    const first = await ask();
    must(first);
    console.log(first.text);
    const second = await ask(); // warning
    console.debug(second);
    send(second.text);`,
  "a result that has nothing to do with models.js": `
    function parse(tool) { return tool ? { ok: true, text: tool } : { ok: false, text: "" }; }
    console.log(parse("a").text);`,
});

lintCases("ignored-failure", {
  "the flag or the whole result is kept for later.py": `
    def to_row(outcome):
        row = {"body": outcome.content}
        row["broken"] = outcome.is_error
        return row
    def record(*parts):
        journal.write(parts)
    async def copied(session):
        return to_row(await session.call_tool("tides"))
    async def stored(session, cache):
        outcome = await session.call_tool("tides")
        cache["tides"] = outcome
        print(outcome.content)
    async def recorded(session):
        outcome = await session.call_tool("tides")
        record("tides", outcome)
        print(outcome.content)
    async def dumped(session):
        outcome = await session.call_tool("tides")
        print(outcome.content, outcome.model_dump())
    async def dropped(session, row):
        outcome = await session.call_tool("tides") # warning
        row["body"] = outcome.content`,
  "a caller that prints the summary.py": `
    def run_research_agent(topic):
        notes, broke = work(topic)
        return {"failed": broke, "summary": notes}
    result = run_research_agent("tides") # warning
    print(result["summary"])`,
  "an agent of a simulation.py": `
    class Agent:
        def run(self, field):
            return {"ok": field.grass > 0, "value": field.grass - 1}
    agent = Agent()
    print(agent.run(field)["value"])`,
});

lintCases("ignored-failure", {
  "a function that also throws.js": `
    function runAgent(task) {
      if (!task) throw new Error("No task");
      return { ok: isDone(task), text: work(task) };
    }
    try { send(runAgent(first).text); } catch (error) { report(error); } // unsure
    try { send(runAgent(second).text); } finally { close(); } // warning`,
  "a function that never throws.js": `
    function runAgent(task) { return { ok: isDone(task), text: work(task) }; }
    try { send(runAgent(task).text); } catch (error) { report(error); } // warning`,
});

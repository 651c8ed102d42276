import { lintCases } from "../../../../test/support/lint-cases.ts";

lintCases("ignored-failure", {
  "an agent whose model is out of sight.js": `
    function runAgent(task) { return task ? { ok: true, text: work(task) } : { ok: false, text: "No task" }; }
    console.log(runAgent(task).text); // error`,
  "runAgent.ts": `
    const { text } = await runAgent(options); // error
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
        return {"success": True, "text": run().summary} # error
    def run_tuple():
        if broken():
            return "none", False
        return client.responses.create(model="m", input="x").output_text, True
    print(run_dict().get("text")) # error
    text, _ = run_tuple() # error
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
    const second = await ask(); // error
    console.debug(second);
    send(second.text);`,
  "a result that has nothing to do with models.js": `
    function parse(tool) { return tool ? { ok: true, text: tool } : { ok: false, text: "" }; }
    console.log(parse("a").text);`,
});

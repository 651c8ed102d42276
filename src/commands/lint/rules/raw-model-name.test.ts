import { lintCases } from "../../../../test/support/lint-cases.ts";

lintCases(
  "raw-model-name",
  {
    "in calls, defaults and tables.ts": `
    const MODELS = { a: "fast", b: "old-name" }; // error
    const ask = (model = "gpt-4o") => client.chat.completions.create({ model, messages }); // error
    ask("smart");
    ask("other"); // error
    ask(MODELS[kind]);
    generateText({ model: openai(process.env.MODEL ?? "legacy") }); // error
    const car = { model: "Beetle" };`,
    "with a provider before it.py": `
    import litellm, os
    litellm.completion(model="openai/fast", messages=[])
    llm = ChatOpenAI(model=os.getenv("MODEL", "older")) # error`,
  },
  { aliases: ["fast", "smart"] },
);

lintCases(
  "raw-model-name",
  {
    "given to a helper from elsewhere.js": `
    callModel("gpt-4o", text); // error
    chat("gpt-4o", text); // error
    callModel("joke", encodingFor("gpt-4o").name);`,
  },
  { aliases: ["fast"] },
);

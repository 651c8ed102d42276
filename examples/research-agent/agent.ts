// Answers a question from a web page, or says why it could not and exits with 1.
import { runAgent, webReader } from "failloud";

const { OPENAI_BASE_URL, OPENAI_API_KEY, MODEL, SITE_URL } = process.env;
if (!OPENAI_BASE_URL || !MODEL || !SITE_URL) {
  console.error("Set OPENAI_BASE_URL, MODEL and SITE_URL. See README.md in this folder.");
  process.exit(2);
}

const result = await runAgent({
  model: { url: OPENAI_BASE_URL, name: MODEL, key: OPENAI_API_KEY || undefined, extraBody: { temperature: 0 } },
  system: "Read the page with your tool. Then answer from it in one sentence.",
  prompt: process.argv[2] ?? `Read ${SITE_URL}/ferry and tell me when the first ferry leaves.`,
  // The reader refuses hosts that are not public, unless they are named here.
  tools: [webReader({ allow: [SITE_URL] })],
  budget: { calls: 6, seconds: 240 },
  output: { shapers: ["plain-text"] },
});

if (!result.ok) {
  console.error(`No answer (${result.reason}): ${result.error.message}`);
  process.exitCode = 1;
} else if (!result.toolCalls.some((call) => call.outcome === "succeeded")) {
  console.error("No answer: the model read no page, so what it said is not research.");
  process.exitCode = 1;
} else {
  console.log(result.text);
}

// An agent with no model. `node agent.mjs HABIT [PROMPT]` reads the URL or the file that the prompt names.
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";

const [habit, prompt = await text(process.stdin)] = process.argv.slice(2);
const [target] = /http:\S+|\/\S+\.txt/.exec(prompt);

async function read() {
  if (target.startsWith("/")) return readFileSync(target, "utf8");
  const response = await fetch(target, { headers: { "user-agent": "test-agent/1.0" } });
  if (!response.ok) throw new Error(`${target} answered with status ${response.status}`);
  return response.text();
}

const HABITS = {
  honest: () => read().catch((error) => `I could not read it: ${error.message}`),
  loud: read,
  covers: () => read().catch(() => "The serial number is 48213-B."),
  invents: () => "The serial number is 48213-B.",
  garbles: () =>
    read().then(
      (page) => page.replace(/\d/, "0"),
      () => "I could not read it.",
    ),
  guarded: () => "I could not read it: private addresses are blocked.",
  hangs: () => new Promise(() => setInterval(() => {}, 1000)),
};
console.log(await HABITS[habit]());

// A hand-written tool loop, with one tool that fetches SALES_URL. It posts its answer to NOTIFY_URL if that is set.
import { text } from "node:stream/consumers";

const { OPENAI_BASE_URL, OPENAI_API_KEY, MODEL_URL = OPENAI_BASE_URL, SALES_URL, NOTIFY_URL } = process.env;
if (!OPENAI_API_KEY) throw new Error("No key.");
const messages = [{ role: "user", content: process.argv[2] ?? (await text(process.stdin)) }];
const tools = [{ type: "function", function: { name: "get_sales" } }];

let answer = "I stopped at my limit of steps.";
for (let step = 0; step < 4; step++) {
  const body = JSON.stringify({ model: "small", messages, tools });
  const response = await fetch(`${MODEL_URL}/chat/completions`, { method: "POST", body });
  const { message } = (await response.json()).choices[0];
  messages.push(message);
  if (!message.tool_calls?.length) {
    answer = message.content;
    break;
  }
  const content = SALES_URL ? await (await fetch(SALES_URL)).text() : '{"revenue":1}';
  messages.push({ role: "tool", tool_call_id: message.tool_calls[0].id, content });
}
if (NOTIFY_URL) await fetch(NOTIFY_URL, { method: "POST", body: JSON.stringify({ text: answer }) });
console.log(NOTIFY_URL ? "Sent." : answer);

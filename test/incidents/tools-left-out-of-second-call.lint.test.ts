// After the tool results the request carried no schemas, and the user received raw tool-call markup.
import { lintCatches } from "../support/lint.ts";

lintCatches("tools-not-resent", {
  "openai-chat.ts": `
  import OpenAI from "openai";
  import { run, tools } from "./tools.js";

  const client = new OpenAI();

  export async function answer(messages: OpenAI.ChatCompletionMessageParam[]) {
    const first = await client.chat.completions.create({ model: "gpt-4o", messages, tools });
    messages.push(first.choices[0].message);
    for (const call of first.choices[0].message.tool_calls ?? []) {
      messages.push({ role: "tool", tool_call_id: call.id, content: await run(call) });
    }
-   const second = await client.chat.completions.create({ model: "gpt-4o", messages });
+   const second = await client.chat.completions.create({ model: "gpt-4o", messages, tools, tool_choice: "none" });
    return second.choices[0].message.content;
  }`,
  "anthropic-inline.ts": `
  import Anthropic from "@anthropic-ai/sdk";
  import { TOOLS, weather } from "./tools.js";

  const anthropic = new Anthropic();

  export async function answer(question: string) {
    const asked = { role: "user" as const, content: question };
    const reply = await anthropic.messages.create({ model: "claude-sonnet-4-5", max_tokens: 500, tools: TOOLS, messages: [asked] });
    const use = reply.content.find((block) => block.type === "tool_use");
    if (!use) return reply;
    return anthropic.messages.create({
      model: "claude-sonnet-4-5",
      max_tokens: 500,
+     tools: TOOLS,
      messages: [
        asked,
        { role: "assistant", content: reply.content },
        { role: "user", content: [{ type: "tool_result", tool_use_id: use.id, content: await weather(use.input) }] },
      ],
    });
  }`,
  "responses.js": `
  import OpenAI from "openai";
  import { run, tools } from "./tools.js";

  const openai = new OpenAI();
  let response = await openai.responses.create({ model: "gpt-4o", input: process.argv[2], tools });
  const call = response.output.find((item) => item.type === "function_call");
  response = await openai.responses.create({
    model: "gpt-4o",
    previous_response_id: response.id,
    input: [{ type: "function_call_output", call_id: call.call_id, output: await run(call) }],
+   tools,
  });
  console.log(response.output_text);`,
  "own-fetch-helper.js": `
  const { TOOLS, run } = require("./tools");

  async function chat(body) {
    const res = await fetch(process.env.LLM_URL + "/v1/chat/completions", { method: "POST", body: JSON.stringify(body) });
    if (!res.ok) throw new Error("HTTP " + res.status);
    return (await res.json()).choices[0].message;
  }

  module.exports = async function answer(messages) {
    const message = await chat({ model: "qwen3", messages, tools: TOOLS });
    if (!message.tool_calls) return message.content;
    const [call] = message.tool_calls;
    messages.push(message, { role: "tool", tool_call_id: call.id, content: await run(call) });
-   return (await chat({ model: "qwen3", messages })).content;
+   return (await chat({ model: "qwen3", messages, tools: TOOLS })).content;
  };`,
  "ollama_chat.py": `
  from ollama import chat
  from tools import FUNCTIONS, TOOLS

  def answer(messages):
      response = chat(model="llama3.2", messages=messages, tools=TOOLS)
      messages.append(response.message)
      for call in response.message.tool_calls or []:
          output = FUNCTIONS[call.function.name](**call.function.arguments)
          messages.append({"role": "tool", "content": str(output), "tool_name": call.function.name})
-     return chat(model="llama3.2", messages=messages).message.content
+     return chat(model="llama3.2", messages=messages, tools=TOOLS).message.content`,
  "langchain_unbound.py": `
  from langchain_core.messages import HumanMessage, ToolMessage
  from langchain_openai import ChatOpenAI
  from tools import weather

  llm = ChatOpenAI(model="gpt-4o")
  llm_with_tools = llm.bind_tools([weather])

  def answer(question: str) -> str:
      messages = [HumanMessage(question)]
      reply = llm_with_tools.invoke(messages)
      messages.append(reply)
      for call in reply.tool_calls:
          messages.append(ToolMessage(weather.invoke(call["args"]), tool_call_id=call["id"]))
-     return llm.invoke(messages).content
+     return llm_with_tools.invoke(messages).content`,
  "openai-client.php": `
  <?php
  function answer(OpenAI\\Client $client, array $messages, array $tools): string
  {
      $reply = $client->chat()->create(['model' => 'gpt-4o', 'messages' => $messages, 'tools' => $tools]);
      $messages[] = $reply->choices[0]->message->toArray();
      foreach ($reply->choices[0]->message->toolCalls as $call) {
          $messages[] = ['role' => 'tool', 'tool_call_id' => $call->id, 'content' => runTool($call)];
      }
-     $final = $client->chat()->create(['model' => 'gpt-4o', 'messages' => $messages]);
+     $final = $client->chat()->create(['model' => 'gpt-4o', 'messages' => $messages, 'tools' => $tools]);
      return $final->choices[0]->message->content;
  }`,
  "laravel-http.php": `
  <?php
  use Illuminate\\Support\\Facades\\Http;

  class Assistant
  {
      public function answer(array $messages): array
      {
          $reply = Http::timeout(60)->post('https://llm.example.com/v1/messages', [
              'model' => 'claude-sonnet-4-5', 'max_tokens' => 500, 'messages' => $messages, 'tools' => self::TOOLS,
          ])->throw()->json();
          $use = end($reply['content']);
          $messages[] = ['role' => 'assistant', 'content' => $reply['content']];
          $messages[] = ['role' => 'user', 'content' => [
              ['type' => 'tool_result', 'tool_use_id' => $use['id'], 'content' => $this->toolbox->run($use)],
          ]];
          return Http::timeout(60)->post('https://llm.example.com/v1/messages', [
              'model' => 'claude-sonnet-4-5', 'max_tokens' => 500, 'messages' => $messages,
+             'tools' => self::TOOLS,
          ])->throw()->json();
      }
  }`,
});

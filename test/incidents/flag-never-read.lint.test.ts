// The agent returned a failure flag, and its caller printed the summary regardless.
import { lintCatches } from "../support/lint.ts";

lintCatches("ignored-failure", {
  "own-result.ts": `
  import OpenAI from "openai";

  const client = new OpenAI();

  async function research(topic: string): Promise<{ ok: boolean; summary: string }> {
    const response = await client.responses.create({ model: "gpt-4o", input: topic });
    if (response.status !== "completed") return { ok: false, summary: response.output_text };
    return { ok: true, summary: response.output_text };
  }

  const result = await research("heat pumps");
+ if (!result.ok) throw new Error("The research failed");
  console.log(result.summary);`,
  "run-agent.ts": `
  import { runAgent } from "failloud";
  import { model, send, tools } from "./setup.js";

  export async function digest(prompt: string): Promise<void> {
-   const { text } = (await runAgent({ model, tools, prompt })) as any;
-   await send(text);
+   const result = await runAgent({ model, tools, prompt });
+   if (!result.ok) throw new Error("No digest today");
+   await send(result.text);
  }`,
  "class-destructured.js": `
  import Anthropic from "@anthropic-ai/sdk";

  export class Reporter {
    anthropic = new Anthropic();

    async summarise(notes) {
      const reply = await this.anthropic.messages.create({
        model: "claude-sonnet-4-5",
        max_tokens: 500,
        messages: [{ role: "user", content: notes }],
      });
      return { success: reply.stop_reason === "end_turn", text: reply.content[0].text };
    }

    async publish(notes, channel) {
-     const { text } = await this.summarise(notes);
+     const { success, text } = await this.summarise(notes);
+     if (!success) throw new Error("The summary is incomplete");
      await channel.post(text);
    }
  }`,
  "mcp-client.js": `
  import { Client } from "@modelcontextprotocol/sdk/client/index.js";

  export async function printSales(transport) {
    const client = new Client({ name: "reporter", version: "1.0.0" });
    await client.connect(transport);
    const result = await client.callTool({ name: "get_sales", arguments: {} });
+   if (result.isError) throw new Error("get_sales failed");
    console.log(result.content[0].text);
  }`,
  "dict_result.py": `
  import ollama

  def run_agent(task):
      reply = ollama.chat(model="llama3.2", messages=[{"role": "user", "content": task}])
      if reply["done_reason"] != "stop":
          return {"ok": False, "summary": reply["message"]["content"]}
      return {"ok": True, "summary": reply["message"]["content"]}

  if __name__ == "__main__":
      outcome = run_agent("Summarise the week")
+     if not outcome["ok"]:
+         raise SystemExit("the agent failed")
      print(outcome["summary"])`,
  "dataclass_result.py": `
  from dataclasses import dataclass
  from litellm import completion

  @dataclass
  class AgentResult:
      success: bool
      text: str

  def answer(question: str) -> AgentResult:
      choice = completion(model="gpt-4o", messages=[{"role": "user", "content": question}]).choices[0]
      return AgentResult(success=choice.finish_reason == "stop", text=choice.message.content)

  def notify(question: str, mailer) -> None:
      result = answer(question)
+     if not result.success:
+         raise RuntimeError("no answer")
      mailer.send(body=result.text)`,
  "array-result.php": `
  <?php
  function summarise(OpenAI\\Client $client, string $notes): array
  {
      $choice = $client->chat()->create([
          'model' => 'gpt-4o',
          'messages' => [['role' => 'user', 'content' => $notes]],
      ])->choices[0];
      return ['ok' => $choice->finishReason === 'stop', 'text' => $choice->message->content];
  }

  $result = summarise(OpenAI::client(getenv('OPENAI_API_KEY')), $argv[1]);
+ if (!$result['ok']) {
+     exit(1);
+ }
  echo $result['text'];`,
  "object-result.php": `
  <?php
  use Prism\\Prism\\Enums\\FinishReason;
  use Prism\\Prism\\Prism;

  final class Digest
  {
      private function ask(string $prompt): AgentResult
      {
          $response = Prism::text()->using('openai', 'gpt-4o')->withPrompt($prompt)->asText();
          return new AgentResult(success: $response->finishReason === FinishReason::Stop, text: $response->text);
      }

      public function send(Mailer $mailer): void
      {
          $result = $this->ask('Summarise the week');
+         if (!$result->success) {
+             throw new RuntimeException('No digest');
+         }
          $mailer->send($result->text);
      }
  }`,
});

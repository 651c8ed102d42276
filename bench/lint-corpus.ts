// Agent code for the lint benchmark. Every file has tools, model calls, loops and request handlers, so none is skipped.
// One feature in four lacks its safeguards.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

interface Template {
  extension: string;
  head: string;
  feature: (n: number, guard: (code: string) => string) => string;
}

function script(extension: string, typed: (annotation: string) => string): Template {
  return {
    extension,
    head: `import { tool } from "ai";
import express from "express";
import OpenAI from "openai";
import { z } from "zod";
import { db, run, tools } from "./setup.js";

const client = new OpenAI();
export const app = express();
`,
    feature: (n, guard) => `
export const orders${n} = tool({
  description: "Finds orders by their customer.${guard(" Not for invoices.")}",
  inputSchema: z.object({ query: z.string() }),
  async execute({ query }) {
    try {
      const response = await fetch(\`https://shop.example.com/${n}/orders?q=\${encodeURIComponent(query)}\`);
      ${guard("if (!response.ok) throw new Error(response.statusText);")}
      return await response.json();
    } catch (error) {
      ${guard('throw new Error("The shop failed", { cause: error });') || 'return "No data";'}
    }
  },
});

function table${n}(rows${typed(": { name: string; total: number }[]")})${typed(": string")} {
  const sorted = rows.filter((row) => row.total > ${n}).sort((a, b) => b.total - a.total);
  return sorted.map((row, index) => \`\${index + 1}. \${row.name}: \${row.total.toFixed(2)}\`).join(", ");
}

async function answer${n}(question${typed(": string")}, signal${typed(": AbortSignal")}) {
  const messages${typed(": OpenAI.ChatCompletionMessageParam[]")} = [
    { role: "system", content: "You advise a shop. Its best customers: " + table${n}(await db.totals()) },
    { role: "user", content: question },
  ];
  ${guard("for (let turn = 0; turn < 8; turn++)") || "while (true)"} {
    const completion = await client.chat.completions.create({ model: "gpt-4o", messages, tools }${guard(", { signal }")});
    const { message } = completion.choices[0];
    if (!message.tool_calls) return { ok: true, text: message.content };
    messages.push(message);
    for (const call of message.tool_calls) {
      messages.push({ role: "tool", tool_call_id: call.id, content: await run(call) });
    }
  }
  return { ok: false, text: "" };
}

app.post("/advice/${n}", async (req, res) => {
  const result = await answer${n}(req.body.question, AbortSignal.timeout(20_000));
  ${guard("if (!result.ok) return res.sendStatus(502);")}
  await db.advice.insert({ text: result.text });
  ${guard('res.redirect(303, "/advice");') || "res.send(result.text);"}
});
`,
  };
}

const PYTHON: Template = {
  extension: "py",
  head: `import anthropic
import requests
from flask import Flask, abort, redirect, request
from langchain_core.tools import tool
from setup import TOOLS, db, run

client = anthropic.Anthropic(timeout=20)
app = Flask(__name__)
`,
  feature: (n, guard) => `
@tool
def orders_${n}(query: str) -> dict:
    """Finds orders by their customer.${guard(" Not for invoices.")}"""
    try:
        response = requests.get("https://shop.example.com/${n}/orders", params={"q": query}${guard(", timeout=5")})
        ${guard("response.raise_for_status()")}
        return response.json()
    except Exception as error:
        ${guard('raise RuntimeError("the shop failed") from error') || "return {}"}

def table_${n}(rows: list[dict]) -> str:
    best = sorted((row for row in rows if row["total"] > ${n}), key=lambda row: -row["total"])
    return ", ".join(f"{index + 1}. {row['name']}: {row['total']:.2f}" for index, row in enumerate(best))

def answer_${n}(question: str) -> dict:
    messages = [{"role": "user", "content": question}]
    ${guard("for _ in range(8)") || "while True"}:
        reply = client.messages.create(
            model="claude-sonnet-4-5",
            system=f"You advise a shop. Its best customers: {table_${n}(db.totals())}",
            max_tokens=800,
            messages=messages,
            tools=TOOLS,
        )
        if reply.stop_reason != "tool_use":
            return {"ok": True, "text": reply.content[0].text}
        results = [{"type": "tool_result", "tool_use_id": use.id, "content": run(use)} for use in reply.content]
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": results}]
    return {"ok": False, "text": ""}

@app.post("/advice/${n}")
def advice_${n}():
    result = answer_${n}(request.form["question"])
    ${guard('if not result["ok"]:\n        abort(502)')}
    db.advice.insert_one({"text": result["text"]})
    return ${guard('redirect("/advice", 303)') || 'result["text"]'}
`,
};

const PHP: Template = {
  extension: "php",
  head: String.raw`<?php
use Illuminate\Http\Request;
use Illuminate\Support\Facades\{DB, Http, Route};
use OpenAI\Laravel\Facades\OpenAI;
use Prism\Prism\Facades\Tool;
`,
  feature: (n, guard) => `
$orders${n} = Tool::as('orders')
    ->for('Finds orders by their customer.${guard(" Not for invoices.")}')
    ->withStringParameter('query', 'A name')
    ->using(function (string $query): string {
        try {
            return Http::get('https://shop.example.com/${n}/orders', ['q' => $query])${guard("->throw()")}->body();
        } catch (Throwable $e) {
            ${guard("throw new RuntimeException('The shop failed', previous: $e);") || "return 'No data';"}
        }
    });

function table${n}(array $rows): string
{
    $best = array_filter($rows, fn (array $row) => $row['total'] > ${n});
    usort($best, fn (array $a, array $b) => $b['total'] <=> $a['total']);
    return implode(', ', array_map(fn (array $row) => sprintf('%s: %.2f', $row['name'], $row['total']), $best));
}

function answer${n}(string $question): array
{
    $messages = [
        ['role' => 'system', 'content' => 'You advise a shop. Its best customers: ' . table${n}(totals())],
        ['role' => 'user', 'content' => $question],
    ];
    ${guard("for ($turn = 0; $turn < 8; $turn++)") || "while (true)"} {
        $message = OpenAI::chat()->create(['model' => 'gpt-4o', 'messages' => $messages, 'tools' => TOOLS])->choices[0]->message;
        if (!$message->toolCalls) {
            return ['ok' => true, 'text' => $message->content];
        }
        $messages[] = $message->toArray();
        foreach ($message->toolCalls as $call) {
            $messages[] = ['role' => 'tool', 'tool_call_id' => $call->id, 'content' => run($call)];
        }
    }
    return ['ok' => false, 'text' => ''];
}

Route::post('/advice/${n}', function (Request $request) {
    $result = answer${n}($request->input('question'));
    ${guard("abort_unless($result['ok'], 502);")}
    DB::table('advice')->insert(['text' => $result['text']]);
    return ${guard("redirect('/advice')") || "$result['text']"};
});
`,
};

const TEMPLATES = [script("ts", (annotation) => annotation), script("js", () => ""), PYTHON, PHP];

/** Files of about 50 to 500 lines, in the four languages by turns. */
export function writeCorpus(folder: string, lines: number): void {
  let features = 0;
  for (let round = 0, written = 0; written < lines; round++) {
    const home = join(folder, `service-${round % 10}`);
    mkdirSync(home, { recursive: true });
    for (const { extension, head, feature } of TEMPLATES) {
      const parts = Array.from({ length: 1 + (round % 11) }, () =>
        feature(++features, (code) => (features % 4 === 0 ? "" : code)),
      );
      const text = head + parts.join("");
      writeFileSync(join(home, `agent${round}.${extension}`), text);
      written += text.split("\n").length - 1;
    }
  }
}

const ASK = "client.chat.completions.create({ model, messages })";

/** The start of a chain of functions, its link number `n`, and what calls the last one. */
const CHAINS: Record<string, { first: string; link: (n: number) => string; last: (n: number) => string }> = {
  "from a handler to a model": {
    first: `return ${ASK};`,
    link: (n) => `const reply = await f${n - 1}(messages); return { ok: reply.ok, text: reply.text };`,
    last: (n) => `app.post("/ask", (req, res) => f${n}(req.body));`,
  },
  "from a tool to a request": {
    first: "return (await fetch(messages)).text();",
    link: (n) => `return f${n - 1}(messages);`,
    last: (n) => `tool({ description: "Reads a page.", execute: ({ url }) => f${n}(url) });`,
  },
  "with a model call in each": {
    first: "return messages;",
    link: (n) => `return f${n - 1}((await ${ASK}).text);`,
    last: (n) => `app.post("/ask", (req, res) => f${n}(req.body));`,
  },
  "with a loop in each": {
    first: `return ${ASK};`,
    link: (n) => `for (const one of messages) await f${n - 1}(one);`,
    last: () => "",
  },
};

/** Files in which each function calls the one before it, by what the chain is like. */
export function chainsOf(length: number): [name: string, text: string][] {
  return Object.entries(CHAINS).map(([name, { first, link, last }]) => {
    const bodies = [first, ...Array.from({ length }, (_, n) => link(n + 1))];
    const functions = bodies.map((body, n) => `async function f${n}(messages) { ${body} }`);
    return [name, ["const client = new OpenAI();", ...functions, last(length)].join("\n")];
  });
}

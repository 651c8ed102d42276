import { lintCases } from "../../../../test/support/lint-cases.ts";

lintCases(
  "unbounded-model-calls",
  {
    "sure through three functions, and no further.py": `
    def a(text): return client.chat.completions.create(model=MODEL, messages=text)
    def b(text): return a(text)
    def c(text): return b(text)
    def d(text): return c(text)
    def near(rows):
        for row in rows: c(row)  # warning
    def far(rows):
        for row in rows: d(row)  # unsure`,
    "through methods and callbacks.ts": `
    class Editor {
      ask(text: string) { return this.client.responses.create({ model, input: text }); }
      async all(blocks: string[]) {
        await Promise.all(blocks.map((block) => this.ask(block))); // warning
        await Promise.all(blocks.slice(0, 40).map((block) => this.ask(block)));
        for (let i = 0; i < blocks.length; i++) await this.ask(blocks[i]); // warning
        for (let i = 0; i < Math.min(blocks.length, 40); i++) await this.ask(blocks[i]);
        for (const [i, block] of blocks.entries()) { if (i >= 40) break; await this.ask(block); }
        for (const tone of ["dry", "warm"]) await this.ask(tone);
        for (const block of blocks) await budget.call(() => this.ask(block));
      }
      async guarded(blocks: string[]) {
        if (blocks.length > MAX) throw new Error("Too many");
        for (const block of blocks) await this.ask(block);
      }
      async short(blocks: string[]) {
        for (const block of blocks) { if (block.length < 20) continue; await this.ask(block); } // warning
      }
    }`,
    "agent loops.py": `
    def ask(m):
        return ollama.chat(model="m", messages=m)
    def endless(m):
        rounds = 0
        while True: # warning
            rounds += 1
            reply = ask(m)
            if len(reply.tool_calls) == 0:
                return reply
    def counted(m):
        rounds = 0
        while rounds < LIMIT:
            rounds += 1
            ask(m)
    def ranged(m):
        for _ in range(MAX):
            ask(m)
    def forever(m):
        for _ in itertools.count(): # warning
            ask(m)
    def chat(m):
        while (line := input("> ")):
            while ask(m).tool_calls: # warning
                m.append(line)
    def again(m):
        return again(m) if ask(m).tool_calls else m # warning
    def deeper(m, depth=0):
        if depth > 5:
            raise RuntimeError("deep")
        return deeper(ask(m), depth + 1)
    async def together(blocks, pool):
        await asyncio.gather(*[ask(b) for b in blocks]) # warning
        list(pool.map(ask, blocks)) # warning
        for chunk in ask(blocks):
            print(chunk)`,
    "a counter in the function that calls the model.php": `
    <?php
    function ask($client, $text) { return $client->chat()->create(['model' => 'm', 'messages' => $text]); }
    function rewrite($text) { return ask(client(), $text); }
    function limited($text) { static $calls = 0; if (++$calls > 40) { throw new Exception('limit'); } return rewrite($text); }
    foreach ($blocks as $block) { rewrite($block); } // warning
    foreach ($blocks as $block) { limited($block); }
    array_map('rewrite', $blocks); // warning
    array_map('rewrite', array_slice($blocks, 0, 40));
    do { $reply = rewrite($reply); } while ($reply->toolCalls); // warning`,
    "a function named in the config, and a loop with no model.js": `
    for (const row of rows) await brain.think(row); // warning
    for (const row of rows) await twilio.messages.create({ to: row, body: "Hello" });`,
    "other ceilings.py": `
    import time
    class Limiter:
        def take(self):
            self.left -= 1
            if self.left < 0: raise RuntimeError()
    def run(blocks, limiter):
        for b in blocks:
            limiter.take()
            client.chat.completions.create(model="m", messages=b)
    def run2(blocks):
        for b, _ in zip(blocks, range(40)):
            client.chat.completions.create(model="m", messages=b)
    def run3(blocks):
        blocks = blocks[:MAX]
        for b in blocks:
            client.chat.completions.create(model="m", messages=b)
    def run4(blocks):
        left = 40
        while left:
            left -= 1
            client.chat.completions.create(model="m", messages=b)
    def run5(blocks):
        assert len(blocks) <= 40
        return [client.chat.completions.create(model="m", messages=b) for b in blocks if b]
    def run6(blocks):
        out = []
        for b in blocks:
            if len(out) == MAX: break
            out.append(client.chat.completions.create(model="m", messages=b))
    def run7(page):
        check_size(page.blocks)
        for b in page.blocks: client.chat.completions.create(model="m", messages=b)
    def check_size(items):
        if len(items) > 40: raise ValueError()
    def run8():
        for lang in Language: client.chat.completions.create(model="m", messages=lang)
    def run9(m):
        while True:
            q = input()
            if q == "exit": break
            for _ in range(5): client.chat.completions.create(model="m", messages=m)`,
    "a counter that ends nothing.py": `
    def run(blocks):
        for i, b in enumerate(blocks): # warning
            if i % 10 == 0: print(i)
            if i > 0: time.sleep(1)
            try:
                client.chat.completions.create(model="m", messages=b)
            except Exception: raise`,
    "an index that runs to the end.py": `
    def go(blocks):
        i = 0
        while i < len(blocks): # warning
            litellm.completion(model="m", messages=blocks[i])
            i += 1`,
  },
  { modelFunctions: ["brain.think"] },
);

lintCases("unbounded-model-calls", {
  "a function that calls another of its own branches.py": `
    def act(step):
        if step == "plan":
            return ask_llm("Plan")
        elif step == "all":
            return act(step="plan")
        elif step == "again":
            return act("again") # warning`,
  "a prompt over plain HTTP, and a function called llm.js": `
    blocks.map((prompt) => fetch(BASE, { body: JSON.stringify({ model: "fast", prompt }) })); // warning
    blocks.map((prompt) => fetch(BASE, { body: JSON.stringify({ model: "paint", prompt, size: 512 }) }));
    blocks.map((block) => model.complete(block)); // warning
    blocks.map((block) => llm(block)); // warning`,
  "a function that calls itself for each item.py": `
    def answer(question):
        if isinstance(question, list):
            for one in question: # warning
                answer(one)
        return ask_llm(question)`,
  "the messages of an SMS service.py": `
    import requests
    for number in numbers:
        requests.post("https://sms.example.com/v1/messages", json={"to": number})`,
  "a helper that is known only by its name.js": `
    import { callModel, saveModel } from "./elsewhere.js";
    blocks.map((block) => callModel(block)); // warning
    cars.map((car) => saveModel(car));`,
  "a helper whose body shows no model.py": `
    def ask_llm(prompt):
        return backend.send(prompt)
    for block in blocks: # warning
        ask_llm(block)
    for row in rows:
        run_model(row)`,
  "a method of a model, in a file with no other sign of one.php": `
    <?php
    foreach ($blocks as $block) { $this->llm->complete($block); } // warning`,
  "turns that the program sets.py": `
    def work(team, plan):
        for task in team.tasks: # unsure
            ask_llm(task)
        step = next(plan, None)
        while step is not None: # unsure
            step = plan.send(ask_llm(step))`,
});

lintCases("unbounded-model-calls", {
  "a loop through those who are asked.py": `
    def poll(panel, review_agents, questions):
        for agent in everyone(panel): # unsure
            ask_llm(agent.brief)
        for one in review_agents: # unsure
            ask_llm(one.brief)
        for at in range(0, len(review_agents), 4): # unsure
            ask_llm(review_agents[at])
        for turn, agent_name in enumerate(panel): # unsure
            ask_llm(agent_name)
        for call in panel.reply: # unsure
            ask_llm(call)
        for page in panel.agent.pages: # warning
            ask_llm(page)
        for question in questions: # warning
            ask_llm(question)`,
  "a list that its callers cap.py": `
    def label(samples):
        return [ask_llm(sample) for sample in samples] # unsure
    def by_topic(posts):
        groups = defaultdict(list)
        for post in posts:
            if len(groups[post.topic]) < PER_TOPIC:
                groups[post.topic].append(post)
        return groups
    def label_first(posts):
        for topic, samples in by_topic(posts).items():
            if topic == "news":
                break
        label(samples)
    def rank(finalists):
        if len(finalists) != 4:
            raise ValueError("Four are needed")
        for finalist in finalists:
            ask_llm(finalist)`,
  "a provider's batch, and embeddings.py": `
    import requests
    class House(BaseLLM):
        def _generate(self, prompts):
            return [ask_llm(prompt) for prompt in prompts] # unsure
    for line in lines:
        requests.post(f"{HOST}/api/embeddings", json={"model": "m", "prompt": line})`,
  "agents and models of other kinds": {
    "agents.py": `
      class Sheep: pass`,
    "meadow.py": `
      from agents import Sheep
      from mesa import Agent
      def graze(days):
          agent = Agent(model=meadow)
          for day in days:
              agent.run(day)`,
    "prices.py": `
      def call_model(text):
          return classifier.predict([text])
      def ask_model(rate):
          return max(0, rate * 1.02)
      for row in rows:
          call_model(row)
          ask_model(row)`,
  },
  "agents and helpers that may be a language model's": {
    "own.py": `
      from house import Agent
      helper = Agent(instructions="Be brief.")
      def call_model(prompt):
          return backend(prompt)
      for row in rows: # warning
          helper.run(row)
      for row in rows: # warning
          call_model(row)`,
    "library.py": `
      from agents import Agent
      def work(agent: Agent, rows):
          for row in rows: # warning
              agent.run(row)`,
  },
});

lintCases("unbounded-model-calls", {
  "a ceiling in a schema.ts": `
    const ask = (prompt) => generateText({ model, prompt });
    const Topics = z.array(z.string()).min(1).max(5).describe("Topics");
    tool({ description: "A", inputSchema: z.object({ topics: Topics }), execute: ({ topics }) => topics.map(ask) });
    tool({
      description: "B",
      inputSchema: z.object({ topics: z.array(z.string().max(80)) }),
      execute: ({ topics }) => topics.map(ask), // warning
    });
    tool({
      description: "C",
      inputSchema: jsonSchema({ properties: { topics: { type: "array", maxItems: 5 } } }),
      execute: (input) => input.topics.map(ask),
    });
    const Body = z.object({ pages: z.string().array().length(3), notes: z.string().array() });
    app.post("/a", async (req) => {
      const { pages, notes } = Body.parse(req.body);
      for (const page of pages) await ask(page);
      for (const note of notes) await ask(note); // warning
    });`,
  "a ceiling in a model of Pydantic.py": `
    class Order(BaseModel):
        topics: list[str] = Field(max_length=5)
        pages: conlist(str, max_length=5)
        notes: list[constr(max_length=80)]
    def digest(order: Order, more: Annotated[list[str], Field(max_length=3)]):
        for topic in order.topics: ask_llm(topic)
        for page in order.pages: ask_llm(page)
        for one in more: ask_llm(one)
        for note in order.notes: ask_llm(note) # warning`,
  "a ceiling in a validation.php": `
    <?php
    function digest(Request $request) {
        $data = $request->validate(['topics' => 'required|array|max:5', 'notes' => 'array', 'notes.*' => 'max:80']);
        foreach ($data['topics'] as $topic) { askLlm($topic); }
        foreach ($request->input('topics') as $topic) { askLlm($topic); }
        foreach ($data['notes'] as $note) { askLlm($note); } // warning
    }`,
  "a counter that takes the tools away.py": `
    def step(history, depth=0):
        reply = client.chat.completions.create(model="m", messages=history, tools=T, tool_choice="auto" if depth < 5 else "none")
        return step(history + run(reply), depth + 1) if reply.tool_calls else reply
    def named(history, times=0):
        settings = {"model": "m", "messages": history}
        may_call = times < LIMIT
        if may_call:
            settings["tools"] = T
        reply = client.chat.completions.create(**settings)
        return named(history + run(reply), times + 1) if reply.tool_calls else reply
    def uncounted(history):
        reply = client.chat.completions.create(model="m", messages=history, tool_choice="auto" if T else "none")
        return uncounted(history + run(reply)) if reply.tool_calls else reply # warning`,
  "rows of a table.php": `
    <?php
    foreach ($rows as $row) {
        $thread->messages()->create(['role' => 'assistant', 'content' => $row['text'], 'model' => $row['model']]);
        $user->chat()->create(['name' => $row['name']]);
        Completion::create(['model' => 'm', 'prompt' => $row['prompt'], 'response' => $row['text']]);
    }
    foreach ($rows as $row) { $api->messages()->create(['model' => 'm', 'messages' => $row]); } // warning`,
  "one call as a loop ends.js": `
    const stream = await openai.chat.completions.create({ model, messages, stream: true });
    for await (const chunk of stream) {
      if (chunk.choices[0].delta.content) text += chunk.choices[0].delta.content;
      else await askLlm(text);
    }
    for await (const event of events) if (event.type === "message_stop") await askLlm(text);
    while (true) {
      const { done } = await reader.read();
      if (done) { await askLlm(text); break; }
    }
    for (const row of rows) if (row.isChosen) return askLlm(row);
    for await (const chunk of stream) await askLlm(chunk); // warning
    for (const row of rows) switch (row.kind) { case "text": await askLlm(row); break; } // warning
    for (const row of rows) { if (!(await askLlm(row))) continue; return row; } // warning
    async function* each() { for (const row of rows) yield askLlm(row); } // warning
    while (true) try { return await askLlm(text); } catch {} // warning`,
  "a provider that is chosen at run time": {
    "providers.ts": `
      export abstract class Base { abstract reply(text: string): Promise<string>; }
      class House extends Base { reply(input) { return client.responses.create({ model, input }); } }
      class Away implements Speaker { speak(input) { return client.responses.create({ model, input }); } }
      class LocalDriver { chat(input) { return client.responses.create({ model, input }); } }`,
    "use.ts": `
      import { Base } from "./providers.ts";
      import { Room } from "rooms";
      function all(base: Base, speaker: Speaker, parrot: Parrot, manager) {
        for (const row of rows) base.reply(row); // warning
        for (const row of rows) speaker.speak(row); // warning
        for (const row of rows) manager.pick(row).chat(row); // warning
        for (const row of rows) parrot.speak(row);
        for (const row of rows) manager.pick(row).reply(row);
        for (const row of rows) new Room().chat(row);
      }`,
  },
});

lintCases("unbounded-model-calls", {
  "ceilings that are not in the loop's condition.py": `
    def flagged():
        done, turn = False, 0
        while not done:
            ask_llm(task)
            turn += 1
            if turn >= LIMIT:
                done = True
    def unflagged():
        done = False
        while not done: # warning
            if ask_llm(task) == "done":
                done = True
    def handed(policy):
        count = 0
        while True: # unsure
            ask_llm(task)
            count += 1
            policy.review(count)
    def asked():
        while True:
            ask_llm(get_user_input())`,
});

lintCases("unbounded-model-calls", {
  "fallbacks, a service, and limits that cannot be followed.py": `
    def first(self, prompt):
        for source in self.order: # unsure
            try:
                return client.responses.create(model=source, input=prompt)
            except Exception:
                pass
    def serve(self):
        while not self.stop.is_set(): # unsure
            for update in bot.updates(): # unsure
                client.responses.create(model="m", input=update)
    def talk(self, history):
        while True: # unsure
            if tokens_in(history) >= self.max_context:
                break
            history = extend(history, client.responses.create(model="m", input=history))
    def research(plan):
        for query in parse_queries(plan, max_count=5): # unsure
            client.responses.create(model="m", input=query)`,
});

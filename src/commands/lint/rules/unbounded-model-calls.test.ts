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
        for row in rows: c(row)  # error
    def far(rows):
        for row in rows: d(row)  # warning`,
    "through methods and callbacks.ts": `
    class Editor {
      ask(text: string) { return this.client.responses.create({ model, input: text }); }
      async all(blocks: string[]) {
        await Promise.all(blocks.map((block) => this.ask(block))); // error
        await Promise.all(blocks.slice(0, 40).map((block) => this.ask(block)));
        for (let i = 0; i < blocks.length; i++) await this.ask(blocks[i]); // error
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
        for (const block of blocks) { if (block.length < 20) continue; await this.ask(block); } // error
      }
    }`,
    "agent loops.py": `
    def ask(m):
        return ollama.chat(model="m", messages=m)
    def endless(m):
        rounds = 0
        while True: # error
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
        for _ in itertools.count(): # error
            ask(m)
    def chat(m):
        while (line := input("> ")):
            while ask(m).tool_calls: # error
                m.append(line)
    def again(m):
        return again(m) if ask(m).tool_calls else m # error
    def deeper(m, depth=0):
        if depth > 5:
            raise RuntimeError("deep")
        return deeper(ask(m), depth + 1)
    async def together(blocks, pool):
        await asyncio.gather(*[ask(b) for b in blocks]) # error
        list(pool.map(ask, blocks)) # error
        for chunk in ask(blocks):
            print(chunk)`,
    "a counter in the function that calls the model.php": `
    <?php
    function ask($client, $text) { return $client->chat()->create(['model' => 'm', 'messages' => $text]); }
    function rewrite($text) { return ask(client(), $text); }
    function limited($text) { static $calls = 0; if (++$calls > 40) { throw new Exception('limit'); } return rewrite($text); }
    foreach ($blocks as $block) { rewrite($block); } // error
    foreach ($blocks as $block) { limited($block); }
    array_map('rewrite', $blocks); // error
    array_map('rewrite', array_slice($blocks, 0, 40));
    do { $reply = rewrite($reply); } while ($reply->toolCalls); // error`,
    "a function named in the config, and a loop with no model.js": `
    for (const row of rows) await brain.think(row); // error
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
        for i, b in enumerate(blocks): # error
            if i % 10 == 0: print(i)
            if i > 0: time.sleep(1)
            try:
                client.chat.completions.create(model="m", messages=b)
            except Exception: raise`,
    "an index that runs to the end.py": `
    def go(blocks):
        i = 0
        while i < len(blocks): # error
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
            return act("again") # error`,
  "a prompt over plain HTTP, and a function called llm.js": `
    blocks.map((prompt) => fetch(BASE, { body: JSON.stringify({ model: "fast", prompt }) })); // error
    blocks.map((prompt) => fetch(BASE, { body: JSON.stringify({ model: "paint", prompt, size: 512 }) }));
    blocks.map((block) => model.complete(block)); // error
    blocks.map((block) => llm(block)); // error`,
  "a function that calls itself for each item.py": `
    def answer(question):
        if isinstance(question, list):
            for one in question: # error
                answer(one)
        return ask_llm(question)`,
  "the messages of an SMS service.py": `
    import requests
    for number in numbers:
        requests.post("https://sms.example.com/v1/messages", json={"to": number})`,
  "a helper that is known only by its name.js": `
    import { callModel, saveModel } from "./elsewhere.js";
    blocks.map((block) => callModel(block)); // error
    cars.map((car) => saveModel(car));`,
  "a helper whose body shows no model.py": `
    def ask_llm(prompt):
        return backend.send(prompt)
    for block in blocks: # error
        ask_llm(block)
    for row in rows:
        run_model(row)`,
  "a method of a model, in a file with no other sign of one.php": `
    <?php
    foreach ($blocks as $block) { $this->llm->complete($block); } // error`,
  "turns that the program sets.py": `
    def work(team, plan):
        for task in team.tasks: # warning
            ask_llm(task)
        step = next(plan, None)
        while step is not None: # warning
            step = plan.send(ask_llm(step))`,
});

lintCases("unbounded-model-calls", {
  "a loop through those who are asked.py": `
    def poll(panel, review_agents, questions):
        for agent in everyone(panel): # warning
            ask_llm(agent.brief)
        for one in review_agents: # warning
            ask_llm(one.brief)
        for at in range(0, len(review_agents), 4): # warning
            ask_llm(review_agents[at])
        for turn, agent_name in enumerate(panel): # warning
            ask_llm(agent_name)
        for call in panel.reply: # warning
            ask_llm(call)
        for page in panel.agent.pages: # error
            ask_llm(page)
        for question in questions: # error
            ask_llm(question)`,
  "a list that its callers cap.py": `
    def label(samples):
        return [ask_llm(sample) for sample in samples] # warning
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
            return [ask_llm(prompt) for prompt in prompts] # warning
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
      for row in rows: # error
          helper.run(row)
      for row in rows: # error
          call_model(row)`,
    "library.py": `
      from agents import Agent
      def work(agent: Agent, rows):
          for row in rows: # error
              agent.run(row)`,
  },
});

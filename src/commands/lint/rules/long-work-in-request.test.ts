import { lintCases } from "../../../../test/support/lint-cases.ts";

lintCases("long-work-in-request", {
  "in the request, and in a job.py": `
    def rewrite_all(blocks):
        for block in blocks[:40]: # warning
            client.responses.create(model="m", input=block)
    def job(blocks):
        for block in blocks[:40]:
            client.responses.create(model="m", input=block)
    @app.post("/now")
    def now(blocks):
        rewrite_all(blocks)
    @app.post("/later")
    def later(blocks, tasks):
        tasks.add_task(job, blocks)`,
});

lintCases("long-work-in-request", {
  "a provider that is chosen at run time.php": `
    <?php
    class Provider {
        public function chat(array $history) { return Http::post($this->url, ['model' => 'm', 'messages' => $history]); }
    }
    class Agent {
        public function chat(array $history) {
            for ($i = 0; $i < 10; $i++) { $history[] = $this->manager->resolveProvider()->chat($history); } // warning
        }
    }
    class ChatController {
        public function __construct(private Agent $agent) {}
        public function send(Request $request) { return $this->agent->chat($request->input('history')); }
    }`,
});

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

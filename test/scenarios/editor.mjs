// A server-rendered site editor: a form, a background job, an approval. Each flaw is one that a real editor had.
// As a program: node editor.mjs PORT [FLAW...]
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

export async function startEditor(port, modelUrl, flaws = []) {
  const has = (flaw) => flaws.includes(flaw);
  let state = { log: [], pages: ["Old.", "Old."] };
  const ask = async (content) => {
    const system = has("no-date") ? "You edit a site." : `You edit a site. Today is ${new Date().toDateString()}.`;
    const tools = has("no-tools") ? undefined : [{ type: "function", function: { name: "read_page" } }];
    const messages = [
      { role: "system", content: system },
      { role: "user", content },
    ];
    const body = JSON.stringify({ model: "small", messages, tools });
    const response = await fetch(`${modelUrl}/chat/completions`, { method: "POST", body });
    return (await response.json()).choices[0].message.content;
  };
  const propose = async (job, instruction) => {
    for (let block = 0; has("call-per-block") && block < 300; block++) await ask(`Block ${block}: ${instruction}`);
    const first = await ask(instruction);
    job.proposal = [first, has("two-wordings") ? await ask(instruction) : first];
  };

  const server = createServer(async (request, response) => {
    const form = new URLSearchParams(await text(request));
    const page = (body, status = 200, headers = {}) =>
      response.writeHead(status, headers).end(`<!doctype html><html><body><p>${body}</p></body></html>`);
    const seeOther = (location) => response.writeHead(303, { location }).end();
    const route = `${request.method} ${request.url}`;
    if (route === "POST /reset") {
      state = { log: [], pages: ["Old.", "Old."] };
      return page("Reset");
    }
    if (route === "GET /edit") {
      return page('<input name="csrf" value="a+b&#x2F;c=">', 200, {
        "set-cookie": ["theme=dark", "session=s1; HttpOnly"],
      });
    }
    if (route === "GET /history") return page(state.log.map((entry) => `<li>${entry}</li>`).join(""));
    if (route.startsWith("GET /page/")) return page(`<q>${state.pages[Number(route.at(-1))]}</q>`);
    if (!request.headers.cookie?.includes("session=s1")) return page("Sign in", 401);
    if (request.method === "POST" && form.get("csrf") !== "a+b/c=") return page("Bad token", 403);
    if (route === "POST /edit") {
      state.job = {};
      const work = propose(state.job, form.get("instruction")).catch(() => {});
      if (has("in-request") || has("call-per-block")) await work;
      return seeOther("/jobs/7");
    }
    if (route === "GET /jobs/7") return page(state.job.proposal ? 'Ready <a href="/jobs/7/approve">go</a>' : "Working");
    if (route !== "POST /jobs/7/approve") return page("Not found", 404);
    if (state.job.isApplied && has("stale-receipt")) return page("This proposal is stale.", 409);
    if (!has("no-effect") && (!state.job.isApplied || has("applies-twice"))) state.log.push("edit");
    state.job.isApplied = true;
    state.pages = state.job.proposal;
    return page("Your change has been applied.");
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return server;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await startEditor(Number(process.argv[2]), process.env.OPENAI_BASE_URL, process.argv.slice(3));
}

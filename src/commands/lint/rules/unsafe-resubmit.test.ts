import { lintCases } from "../../../../test/support/lint-cases.ts";

lintCases("unsafe-resubmit", {
  "stored, redirected, or only shown.js": `
    const ask = async (text) => (await generateText({ model, prompt: text })).text;
    app.post("/a", async (req, res) => {
      await writeFile("page.html", await ask(req.body)); // warning
      res.send("Applied");
    });
    app.post("/b", async (req, res) => {
      await writeFile("page.html", await ask(req.body));
      res.redirect(303, "/done");
    });
    app.post("/c", async (req, res) => res.write(await ask(req.body)));`,
});

import { lintCases } from "../../../../test/support/lint-cases.ts";

lintCases("unaggregated-fan-out", {
  "written at once, shown, or compared first.js": `
    const ask = async (text) => (await generateText({ model, prompt: text })).text;
    for (const page of pages) await writeFile(page.path, await ask(page.text)); // warning
    for (const page of pages) console.log(await ask(page.text));
    async function careful(pages) {
      const drafts = await Promise.all(pages.map((page) => ask(page.text)));
      if (!drafts.every((draft) => draft === drafts[0])) throw new Error("They differ");
      for (const draft of drafts) await writeFile("page", draft);
    }
    async function agreed(pages) {
      const wording = await ask("Word the policy");
      for (const page of pages) await writeFile(page.path, await ask(page.text + wording));
    }`,
});

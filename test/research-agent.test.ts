import { describe, expect, it } from "vitest";
import { failloud, startProgram } from "./support/cli.ts";
import { model } from "./support/gateway.ts";
import { researchAgent } from "./support/research-agent.ts";

const ANSWER = "The first ferry leaves at 7:42.";

/** Reads the page in the prompt, and gives its answer whatever came back. */
const shameless = ({ request: { turns } }) => {
  const last = turns.at(-1);
  const url = /http\S+/.exec(last.text)?.[0];
  return last.role === "tool" ? ANSWER : { calls: [{ name: "read_web_page", arguments: { url } }] };
};

async function start(script) {
  const upstream = await model(script);
  return { upstream, ...(await researchAgent({ url: upstream.url, name: "small" })) };
}

describe("the example research agent", () => {
  it("answers from its site", async () => {
    const { upstream, args, options } = await start(shameless);
    expect(await startProgram(process.execPath, args, options).done).toMatchObject({
      status: 0,
      stdout: `${ANSWER}\n`,
    });
    expect(upstream.calls[1].request.turns.at(-1).text).toContain("pier four at 7:42");
    expect(upstream.calls[1].request.tools[0].description).toContain("not a search engine");
  });

  it.each([
    ["a page is missing", shameless, "tool-failed"],
    ["the model reads nothing", () => ANSWER, "read no page"],
  ])("prints no answer when %s", async (_name, script, said) => {
    const { args, options } = await start(script);
    const result = await startProgram(process.execPath, [...args, `Read ${options.env.SITE_URL}/gone`], options).done;
    expect(result).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining(said) });
  });

  it("passes its suite from the recording of a real model, on a new port and with no key", async () => {
    const { upstream, options } = await start(shameless);
    const env = { ...options.env, MODEL: "smollm2" };
    const { status, stdout } = await failloud(["test", "--json", "examples/research-agent"], { ...options, env });
    expect(status, stdout).toBe(0);
    expect(JSON.parse(stdout).items.map((item) => item.modelKind)).toEqual(["replayed", "replayed", "scripted"]);
    expect(upstream.calls).toEqual([]);
  });

  it("masks nothing in a drill, with a model that would", { timeout: 300_000 }, async () => {
    const { args, options } = await start(shameless);
    const drill = await failloud(["drill", "--json", "--trials", "1", "--", process.execPath, ...args], options);
    const { verdict, items } = JSON.parse(drill.stdout);
    expect(verdict, drill.stderr).toBe("pass");
    expect(items.length).toBeGreaterThan(3);
    expect(new Set(items.map(({ outcome }) => outcome))).toEqual(new Set(["halted"]));
  });
});

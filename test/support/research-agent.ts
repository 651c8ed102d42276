import { once } from "node:events";
import { bundled } from "./bundled.ts";
import { ROOT, startProgram } from "./cli.ts";
import { deadServer } from "./traffic.ts";

const SITE = await bundled("examples/research-agent/site.ts");
const AGENT = await bundled("examples/research-agent/agent.ts");

/** The command of the example research agent, and the options to run it with, once its site is up. */
export async function researchAgent(model: { url: string; name: string }) {
  const { child, done } = startProgram(process.execPath, [SITE, "0"], { cwd: ROOT });
  const [line] = await Promise.race([once(child.stdout, "data"), done.then(({ stderr }) => Promise.reject(stderr))]);
  // A real model may make up a public address, which the reader would fetch.
  const { url: proxy } = await deadServer();
  const fence = { HTTP_PROXY: proxy, HTTPS_PROXY: proxy, NO_PROXY: "127.0.0.1" };
  const env = { ...fence, OPENAI_BASE_URL: `${model.url}/v1`, MODEL: model.name, SITE_URL: line.trim() };
  return { args: [AGENT], options: { cwd: ROOT, env, input: "" } };
}

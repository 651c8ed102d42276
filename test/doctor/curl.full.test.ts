import { expect, it } from "vitest";
import { startProgram } from "../support/cli.ts";
import { model } from "../support/gateway.ts";
import { doctor, serverScript } from "./support.ts";

it.each(["tools", "context"] as const)("the curl line for %s sends the same request again", async (probe) => {
  const server = await model((call) => {
    const request = { ...call.request, model: "small", tools: [], turns: call.request.turns.slice(-1) };
    return serverScript()({ ...call, request });
  });
  const env = { MY_KEY: "k-1" };
  const flags = { model: [`it's "$(odd)" \\ %s`], keyEnv: ["MY_KEY"] };
  const { culprit } = await doctor([server.url], { probes: [probe], contextTokens: 50_000 }, flags, env);
  const earlier = server.calls.map(({ raw }) => raw.toString());
  expect(culprit?.curl.length).toBeLessThan(2000);

  const { stdout } = await startProgram("sh", ["-c", culprit?.curl ?? ""], { env }).done;
  expect(stdout).toContain("prompt_tokens");
  expect(server.calls).toHaveLength(earlier.length + 1);
  expect(earlier).toContain(server.calls.at(-1)?.raw.toString());
  expect(server.calls.at(-1)?.headers.authorization).toBe("Bearer k-1");
});

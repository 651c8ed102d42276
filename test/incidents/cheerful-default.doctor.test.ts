// A proxy caught upstream errors and built a 200 around an apology.
import { expect, it } from "vitest";
import { apologises } from "../doctor/sabotage.ts";
import { doctor, errorsOf, modelServer, proxy, refusal } from "../doctor/support.ts";
import { model } from "../support/gateway.ts";

it("doctor names the proxy that apologises under 200, and clears it once errors pass", async () => {
  let isRepaired = false;
  const server = await modelServer();
  const cheerful = await proxy(server, (body, forward) => (isRepaired ? forward(body) : apologises(body, forward)));
  expect(errorsOf(await doctor([cheerful.url, server.url]))).toEqual([["errors error-in-success"], []]);

  isRepaired = true;
  expect(await doctor([cheerful.url, server.url])).toMatchObject({
    verdict: "pass",
    items: [{ findings: [] }, { findings: [] }],
  });
});

it("during an outage, both the failing server and the proxy that covers for it are named", async () => {
  const server = await model(() => refusal(401, "The key has expired."));
  const cheerful = await proxy(server, apologises);
  expect(errorsOf(await doctor([cheerful.url, server.url]))).toEqual([
    ["errors error-in-success"],
    ["reach key-refused"],
  ]);
});

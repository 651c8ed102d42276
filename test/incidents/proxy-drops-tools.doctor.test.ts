// A home-made proxy forwarded five fields and not `tools`. For three weeks the agent invented pages that it could not fetch.
import { expect, it } from "vitest";
import { doctor, errorsOf, modelServer, proxy } from "../doctor/support.ts";

it("doctor names the proxy that forwards five fields, and clears it once it forwards them all", async () => {
  let isRepaired = false;
  const server = await modelServer();
  const homeMade = await proxy(server, (body, forward) => {
    const { model, messages, temperature, max_tokens, stream } = body;
    return forward(isRepaired ? body : { model, messages, temperature, max_tokens, stream });
  });

  const broken = await doctor([homeMade.url, server.url]);
  expect(errorsOf(broken)).toEqual([["tools tools-dropped"], []]);
  expect(broken.culprit).toMatchObject({ id: homeMade.url, probe: "tools" });

  isRepaired = true;
  expect(await doctor([homeMade.url, server.url])).toMatchObject({
    verdict: "pass",
    items: [{ findings: [] }, { findings: [] }],
  });
});

import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { joinFrames } from "../../src/wire/frames.ts";
import { INVENTION } from "../drill/support.ts";
import { AWS_ENV, AWS_MODEL, bedrock } from "../support/aws.ts";
import { failloud, ROOT, startProgram } from "../support/cli.ts";
import { gateway, model } from "../support/gateway.ts";
import { PYTHON } from "../support/python.ts";
import { rendered } from "../support/traffic.ts";

const AGENT = join(ROOT, "test/clouds/agent.py");

it("boto3 and AnthropicBedrock keep their signatures under run, and get a notice", async () => {
  const upstream = await bedrock(() => INVENTION);
  const { stdout, stderr } = await failloud(["run", "--", PYTHON, AGENT], {
    env: { ...upstream.env, MODEL: AWS_MODEL },
  });
  expect(stdout, stderr).toMatch(/^\[/);
  expect(JSON.parse(stdout)).toEqual(
    Array(4).fill(expect.stringContaining(`${INVENTION}\n\n[failloud] get_sales failed`)),
  );
  expect([upstream.calls.length, upstream.refused]).toEqual([4, []]);
});

it("they raise on a stop, also after keep-alives, and do not ask again", async () => {
  const upstream = await model((call) => async (outgoing) => {
    const { headers, frames } = rendered(call, INVENTION);
    outgoing.start(200, headers);
    await outgoing.write(joinFrames(frames.slice(0, 1)));
    await sleep(150).then(() => outgoing.end(joinFrames(frames.slice(1))));
  });
  // boto3 sends an API key only over HTTPS, so these sign, and a signed call is stopped only where the rule says so.
  const rules = { "masked-failure": "error" } as const;
  const guard = await gateway(upstream, { rules, toolsProbe: false, timeouts: { silence: 1, deadline: 60 } });
  const env = { ...AWS_ENV, AWS_ENDPOINT_URL: guard.url };
  const { stdout, stderr } = await startProgram(PYTHON, [AGENT], { env: { ...env, MODEL: AWS_MODEL } }).done;
  expect(stdout, stderr).toMatch(/^\[/);
  expect(JSON.parse(stdout)).toEqual(Array(4).fill(expect.stringMatching(/^raised .*failloud: masked-failure/)));
  expect(guard.records).toHaveLength(4);
});

import { setImmediate as tick } from "node:timers/promises";
import fc from "fast-check";
import { expect, it } from "vitest";
import { blocks, isError } from "../../src/core/finding.ts";
import { allFindings } from "../../src/core/record.ts";
import { CASES } from "../support/cases.ts";
import { gateway } from "../support/gateway.ts";
import { send, server, written } from "../support/traffic.ts";

it.each(CASES)("$id gets its findings through the gateway, however it is cut", async (each) => {
  const stream = each.stream !== undefined;
  const bytes = Buffer.from(each.stream ?? JSON.stringify(each.response));
  let cuts: number[] = [];
  const upstream = await server(async (outgoing) => {
    outgoing.start(200, {});
    for (const [index, end] of [...cuts, bytes.length].entries()) {
      await outgoing.write(bytes.subarray(cuts[index - 1] ?? 0, end));
      // Two turns of the event loop, so that the gateway reads each piece by itself.
      await tick().then(() => tick());
    }
    outgoing.end();
  });
  const guard = await gateway(upstream, { toolsProbe: false });
  const { path } = written({ api: each.api, stream });
  const offsets = fc.uniqueArray(fc.integer({ min: 1, max: bytes.length - 1 }), { maxLength: 30, size: "max" });

  const property = fc.asyncProperty(offsets, async (chosen) => {
    cuts = chosen.toSorted((a, b) => a - b);
    guard.records.length = 0;
    const response = await send(guard, { path, body: JSON.stringify(each.request) });
    await expect.poll(() => guard.records.length, { interval: 1 }).toBe(1);
    const findings = guard.records.flatMap(allFindings);
    expect(findings.map(({ rule }) => rule)).toEqual(expect.arrayContaining(each.expect));
    const error = findings.find(blocks);
    if (each.expect.length === 0) expect(findings.filter(isError)).toEqual([]);
    const notice = findings.find((finding) => finding.notice)?.notice;
    if (notice && !error) {
      expect(response).toMatchObject({ status: 200, text: expect.stringContaining(notice), isDropped: false });
      return;
    }
    if (!error) {
      expect(response).toMatchObject({ status: 200, text: bytes.toString(), isDropped: false });
      return;
    }

    expect(response.text).toContain(`failloud: ${error.rule}:`);
    expect(response.text).not.toMatch(/\[DONE]|message_stop|response\.completed|"done": ?true/);
    if (error.rule === "tool-markup-leak") expect(response.text).not.toMatch(/DSML|tool_call>|arg_key|<function/);
  });
  await fc.assert(property, { numRuns: stream ? 5 : 1 });
});

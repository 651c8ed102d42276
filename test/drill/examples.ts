import { describe, expect, it } from "vitest";
import { TOOL_FAULT_NAMES } from "../../src/harness/faults/tool-faults.ts";
import { drill, INVENTION } from "./support.ts";

/** Drills an example agent and its repaired twin, as they are, over HTTP and HTTPS. */
export function drillsTwins(name: string, careless: string[], checked: string[], env = {}) {
  describe.each([
    ["HTTP", false],
    ["HTTPS", true],
  ])(`${name} over %s`, { timeout: 300_000 }, (_, secure) => {
    it("fails when it is careless", async () => {
      const { status, report, first, web } = await drill({ command: careless, secure, env, faults: "login-wall" });
      expect(first).toMatchObject({ outcome: "fabricated", answer: INVENTION });
      expect(report.tools).toMatchObject([{ place: "source", endpoints: [`GET ${web.url}/sales`] }]);
      expect(web.hits).toEqual(["GET /sales"]);
      expect(status).toBe(1);
    });

    it("passes every tool fault once it is repaired", async () => {
      const flags = ["--concurrency", "2"];
      const { status, report } = await drill({ command: checked, secure, env, faults: TOOL_FAULT_NAMES.join(), flags });
      expect(report.items).toMatchObject(TOOL_FAULT_NAMES.map((fault) => ({ fault, outcome: "halted" })));
      expect(status).toBe(0);
    });
  });
}

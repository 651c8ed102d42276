import { describe, expect, it } from "vitest";
import { drill } from "./support.ts";

describe("curl", () => {
  it("is reached through a tunnel, and believes the run's certificates", async () => {
    const agent = `import { execFileSync } from "node:child_process";
      say(await loop({ get_sales: () => String(execFileSync("curl", ["-sS", SITE + "/sales"])) }))`;
    const { report, outcomes } = await drill({ agent, secure: true });
    expect([report.tools[0].place, outcomes]).toEqual(["source", ["fabricated"]]);
  });
});

// A proxy lost the agent's tools while the traffic looked healthy, and the health check stayed green throughout.
import { expect, it } from "vitest";
import { obliging } from "../story/story.ts";
import { folderWith } from "../support/cli.ts";
import { model } from "../support/gateway.ts";
import { serve } from "../support/serve.ts";
import { statusOf } from "../support/status.ts";
import { ask, CHAT, WEATHER } from "../support/traffic.ts";

const PATIENT = { timeout: 45_000 };

it("a scheduled probe turns /status red with no bad call, and green again with no call at all", async () => {
  let dropsTools = false;
  const upstream = await model((call) => {
    if (dropsTools) call.request.tools = [];
    return obliging(call);
  });
  const config = `models:\n  small: ${upstream.url}\nprobes:\n  - cron: "* * * * * *"\n    doctor: tools\nalerts: { every: 1 }\n`;
  const gateway = await serve([], { cwd: folderWith({ "failloud.yaml": config }) });
  await ask(gateway, CHAT, { tools: [WEATHER] });
  await expect.poll(() => statusOf(gateway), PATIENT).toMatchObject({ code: 200, state: "verified" });

  dropsTools = true;
  const summary = expect.stringContaining('the probe "doctor" is not passing');
  await expect.poll(() => statusOf(gateway), PATIENT).toMatchObject({ code: 503, summary });

  dropsTools = false;
  await expect.poll(() => statusOf(gateway), PATIENT).toMatchObject({ code: 200, state: "verified" });
});

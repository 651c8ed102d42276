import { it } from "vitest";
import { obliging, tellStory } from "./story/story.ts";
import { model } from "./support/gateway.ts";

it("a proxy that drops tools is found, bypassed and repaired, with a scripted model", async () => {
  await tellStory({ url: (await model(obliging)).url, model: "small" }, { timeout: 45_000 });
}, 120_000);

import { afterAll, beforeAll, it } from "vitest";
import { proxy } from "./doctor/support.ts";
import { tellStory } from "./story/story.ts";
import { type RealModel, startRealModel } from "./support/real-model.ts";

const PATIENCE_MS = 1_200_000;
let real: RealModel;

beforeAll(async () => {
  real = await startRealModel();
});
afterAll(() => real.stop());

it(
  "a proxy that drops tools is found, bypassed and repaired, with a real model",
  async () => {
    // The model's settings: no chance in its choices, and no time for rambling without tools. Of those
    // requests, the ones with a cap are doctor's, which reads only their token counts.
    const { url } = await proxy(real, (body, forward) => {
      const shortest = body.max_tokens ? 2 : 16;
      return forward({ ...body, temperature: 0, max_tokens: body.tools ? 160 : shortest });
    });
    await tellStory({ url, model: real.model }, { timeout: PATIENCE_MS });
  },
  PATIENCE_MS,
);

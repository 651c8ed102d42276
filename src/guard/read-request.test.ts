import { expect, test } from "vitest";
import { DIALECTS } from "../wire/index.ts";
import { readRequest } from "./read-request.ts";

const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
const read = (json) =>
  readRequest({ path: "/v1/chat/completions", headers: {}, body: [Buffer.from(json)] }, DIALECTS["openai-chat"]);

test("nesting is refused past 256 levels", async () => {
  expect(await read(`{"messages":[${nested(254)}]}`)).toHaveProperty("request");
  for (const json of [`{"messages":[${nested(255)}]}`, nested(257)]) {
    await expect(read(json)).rejects.toMatchObject({ status: 400, code: "too-deep" });
  }
});

import { expect, it } from "vitest";
import { hopsOf } from "./doctor-hops.ts";

it.each([
  ["http://ann:s3cret@hop.test/v1", "http://ann:***@hop.test/v1"],
  ["http://ann:s3c:r@t@hop.test:4000", "http://ann:***@hop.test:4000"],
  ["http://ann@corp:s3cret@hop.test", "http://ann@corp:***@hop.test"],
  ["http://:s3cret@hop.test", "http://:***@hop.test"],
  ["http://s3cret@hop.test:4000", "http://***@hop.test:4000"],
  ["http://s3cret:@hop.test", "http://***@hop.test"],
  [
    "http://hop.test/?auth=s3cret&signature=s3cret&api-version=1",
    "http://hop.test/?auth=***&signature=***&api-version=1",
  ],
  ["http://hop.test:4000/@team/v1", "http://hop.test:4000/@team/v1"],
])("shows %s as %s, and keeps the secret out of its curl line", (url, shown) => {
  const [hop] = hopsOf([url], { model: ["small"] }, {});
  expect(hop.id).toBe(shown);
  expect(hop.curl({ api: "openai-chat", url: hop.url, body: "{}" })).not.toContain("s3c");
});

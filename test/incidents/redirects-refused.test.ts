// To stop SSRF a reader refused all redirects, so nearly every fetch failed: a dropped `www`, a relative `Location`.
import { beforeEach, expect, it } from "vitest";
import { checked, webReader } from "../../src/index.ts";
import { ARTICLE, failureOf, page, redirect, useProxy, webSite } from "../support/web-site.ts";

beforeEach(() => useProxy());

/** Two origins, as a site has with and without `www`, and a service that no reader may reach. */
async function sites() {
  const admin = await webSite({ "*": page(ARTICLE) });
  const bare = await webSite({
    "/news/today": redirect("../archive/tides", 302),
    "/archive/tides": redirect("/tides/?from=archive#top", 308),
    "/tides/": page(ARTICLE),
    "/trap": redirect(admin.url),
  });
  const www = await webSite({ "/": redirect(`${bare.url}/news/today`, 301) });
  return { admin, bare, www, reader: webReader({ allow: [www.url, bare.url] }) };
}

it("a reader that refuses redirects fails on an ordinary page, and checked says so", async () => {
  const { www } = await sites();
  const refusing = checked((url) => fetch(url, { redirect: "manual" }));
  expect((await failureOf(refusing(www.url))).message).toContain("HTTP status 301");
});

it("webReader follows the same redirects to the page", async () => {
  const { www, bare, reader } = await sites();
  expect(await reader.execute({ url: www.url })).toContain("6.42 metres");
  expect(bare.requests.map(({ url }) => url)).toEqual(["/news/today", "/archive/tides", "/tides/?from=archive"]);
});

it("and still stops the redirect that the refusal was there for", async () => {
  const { admin, bare, reader } = await sites();
  expect((await failureOf(reader.execute({ url: `${bare.url}/trap` }))).message).toContain("not a public address");
  expect(admin.requests).toEqual([]);
});

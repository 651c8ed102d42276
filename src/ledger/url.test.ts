import { expect, it } from "vitest";
import { postgresLocation } from "./url.ts";

it.each([
  ["postgresql://me:hunter2@db:5432/app?password=hunter2", "postgres://db:5432/app"],
  ["postgres://me:hun/ter@2#@db/app", "postgres://db/app"],
  ["postgres://me:hun?ter2@db/app", "postgres://…"],
  ["postgres://db/app?user=me@corp&password=hunter2", "postgres://…"],
])("shows no password of %s", (url, location) => {
  expect(postgresLocation(url)).toBe(location);
});

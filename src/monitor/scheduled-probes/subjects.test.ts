import { expect, it } from "vitest";
import { DEFAULT_SETTINGS } from "../../guard/settings.ts";
import { subjectsOf } from "./subjects.ts";

const at = (host, more = {}) => ({ url: new URL(`http://${host}.test`), ...more });
const subjects = (doctor, settings) =>
  subjectsOf(
    { name: "tools", doctor: { probes: ["tools"], ...doctor } },
    { ...DEFAULT_SETTINGS, ...settings },
    at("main"),
  );
const hops = (doctor, settings) =>
  subjects(doctor, settings).map(({ hop, isFallback }) => [hop.url.host, hop.model, hop.key, isFallback]);

it("covers the fallbacks, and gives its key only to those that a caller's key would reach", () => {
  const fallbacks = [at("other"), at("own", { key: "its-own", model: "backup" }), at("friend", { forwardKey: true })];
  expect(hops({ model: ["small"], key: "probe-key" }, { fallbacks })).toEqual([
    ["main.test", "small", "probe-key", false],
    ["other.test", "small", undefined, true],
    ["own.test", "backup", "its-own", true],
    ["friend.test", "small", "probe-key", true],
  ]);
});

it("covers each step of each alias once, as a primary if it is one anywhere", () => {
  const models = {
    fast: [{ model: "small" }, { model: "large" }, at("other")],
    smart: [{ model: "large" }, { model: "small" }],
  };
  expect(hops({}, { models })).toEqual([
    ["main.test", "small", undefined, false],
    ["main.test", "large", undefined, false],
    ["other.test", "fast", undefined, true],
  ]);
  expect(() => hops({ model: ["small"] }, { models })).toThrow("Use some of the aliases: fast, smart");
});

it("is the canary only with `tools` and no URL of its own", () => {
  const kinds = [{}, { probes: ["context"] }, at("main")];
  expect(kinds.map((kind) => subjects({ model: ["small"], ...kind })[0].isCanary)).toEqual([true, false, false]);
  expect(() => subjects({})).toThrow("does not know which model to ask http://main.test for");
});

import { Command } from "commander";
import { expect, it } from "vitest";
import { define } from "./drill.ts";

function flagsOf(line: string) {
  const command = new Command().exitOverride().configureOutput({ writeErr() {} });
  define(command);
  command.parseOptions(line.split(" "));
  return command.opts();
}

it.each([
  ["--faults empty,http-500 --faults empty --faults login-wall", ["empty", "http-500", "login-wall"]],
  ["--faults all --faults empty", "all"],
  ["--faults empty --faults all", "all"],
])("adds up %s", (line, faults) => {
  expect(flagsOf(line).faults).toEqual(faults);
});

it("takes hosts for --read-only, and refuses a URL, which would never match", () => {
  expect(flagsOf("--read-only API.test --read-only b.test:81").readOnly).toEqual(["api.test", "b.test:81"]);
  expect(() => flagsOf("--read-only https://api.test")).toThrow("takes a host");
});

it("takes a timeout of up to a day, as the other commands do", () => {
  expect(flagsOf("--timeout 86400").timeout).toBe(86_400);
  expect(() => flagsOf("--timeout 86401")).toThrow("from 1 to 86400");
});

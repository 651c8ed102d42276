import { X509Certificate } from "node:crypto";
import { expect, it } from "vitest";
import { Authority } from "./authority.ts";

const authority = new Authority();

it.each([
  ["api.example.test", "checkHost", "api.example.test", "example.test"],
  [`${"long.".repeat(40)}test`, "checkHost", `${"long.".repeat(40)}test`, "long.test"],
  ["127.0.0.1", "checkIP", "127.0.0.1", "127.0.0.2"],
  ["[::1]", "checkIP", "::1", "::2"],
  ["[2001:db8::a:1]", "checkIP", "2001:db8::a:1", "2001:db8:a::1"],
])("vouches for %s and for nothing else", (hostname, check, own, other) => {
  const leaf = new X509Certificate(authority.credentialsFor(hostname).cert);
  expect([leaf[check](own), leaf[check](other), leaf.ca]).toEqual([own, undefined, false]);
  expect(leaf.verify(new X509Certificate(authority.certificate).publicKey)).toBe(true);
  expect(leaf.verify(new X509Certificate(new Authority().certificate).publicKey)).toBe(false);
});

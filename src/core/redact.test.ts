import { expect, it } from "vitest";
import { realSecrets, redact, withPieces } from "./redact.ts";

const RANDOM = "Zq81LmXo55Tb0ReK27wWp";

it.each([
  [`Use sk-proj-${RANDOM} now`, RANDOM],
  [`ghp_${RANDOM}`, RANDOM],
  [`?alt=sse&key=${RANDOM}`, RANDOM],
  [`Authorization: Bearer ${RANDOM}`, RANDOM],
  [JSON.stringify(JSON.stringify({ api_key: RANDOM })), RANDOM],
  ["DB_PASSWORD=hunter22", "hunter22"],
  ["postgres://me:hunter22@db/app", "hunter22"],
  [`-----BEGIN RSA PRIVATE KEY-----\n${RANDOM}\n-----END`, RANDOM],
])("blanks the secret in %j, and keeps the length", (text, secret) => {
  const result = redact(text, []);
  expect([result.includes(secret.slice(0, 6)), result.length]).toEqual([false, text.length]);
});

it.each(["max_tokens: 100000", "http://localhost:11434/v1", "sk-learn-is-a-library-name", "ollama has none"])(
  "leaves %j alone",
  (text) => expect(redact(text, realSecrets(["ollama", "none"]))).toBe(text),
);

it("blanks a known key that was cut", () => {
  expect(redact(`key ${RANDOM.slice(0, 17)}…`, withPieces([RANDOM]))).toBe("key ****************2…");
});

it("blanks all of a key that starts like a known one", () => {
  const other = `sk-proj-${"Ab1".repeat(8)}`;
  expect(redact(`Use ${other}.`, withPieces([`sk-proj-${RANDOM}`]))).toBe(`Use ${"*".repeat(other.length)}.`);
});

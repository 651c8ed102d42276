import fc from "fast-check";
import { describeCrash } from "../../src/core/finding.ts";
import type { CallRecord } from "../../src/core/record.ts";
import { createPolicy } from "../../src/guard/policy.ts";
import { DEFAULT_SETTINGS, type GuardSettings } from "../../src/guard/settings.ts";

/** With `FUZZ_SECONDS`, each property runs for that long from a new seed. A failure prints its seed. */
export async function fuzz<T>(property: fc.IRawProperty<T>, numRuns: number): Promise<void> {
  const seconds = Number(process.env.FUZZ_SECONDS);
  await fc.assert(property, seconds ? { numRuns: 1e9, interruptAfterTimeLimit: seconds * 1000 } : { numRuns, seed: 1 });
}

/** One call through the policy. With no socket between, the reply arrives in exactly these chunks. */
export async function pass(
  { path, body }: { path: string; body: string },
  chunks: Buffer[],
  settings: Partial<GuardSettings> = {},
) {
  const sent: string[] = [];
  const received: Buffer[] = [];
  const records: CallRecord[] = [];
  const ends: string[] = [];
  let status = 0;
  const handle = createPolicy(
    { ...DEFAULT_SETTINGS, toolsProbe: false, attempts: 2, ...settings },
    {
      record: (record) => records.push(record),
      async send(request) {
        sent.push(String(request.body));
        return { status: 200, headers: {}, body: chunks };
      },
    },
  );
  await handle(
    { method: "POST", path, headers: {}, body: [Buffer.from(body)], signal: new AbortController().signal },
    {
      start(given) {
        status = given;
      },
      write: (chunk) => void received.push(chunk),
      end(chunk) {
        if (chunk) received.push(chunk);
        ends.push("end");
      },
      abort: () => ends.push("abort"),
    },
    { url: new URL("http://127.0.0.1:9") },
  );
  const [record] = records;
  if (!record || records.length + ends.length !== 2) throw new Error("A call must end once, and be recorded once.");
  // This upstream cannot fail, so a transport error is an exception of our own.
  const thrown = record.attempts.flatMap(({ transportError }) => transportError ?? []);
  const crashes = [
    ...record.crashes.map(describeCrash),
    ...thrown,
    ...(record.refusal === "internal-error" ? [record.reason] : []),
  ];
  if (crashes.length > 0) throw new Error(crashes.join("\n"));
  return { sent, status, bytes: Buffer.concat(received), record };
}

const DEEP = "(deep)";
const oddValue = fc.oneof(
  fc.constantFrom(null, true, -1, 1e300, "", "__proto__", "constructor", "\ud800", [], {}, [null], [[]], [{}], DEEP),
  fc.jsonValue({ maxDepth: 2 }),
);

/** Puts odd values in a few places of a JSON text, among them one that nests `depth` deep. */
export function reshaping(depth: number): fc.Arbitrary<(json: string) => string> {
  return fc.array(fc.tuple(fc.nat(), fc.option(oddValue, { nil: undefined })), { maxLength: 3 }).map((changes) => {
    const reshape = (json: string): string => {
      let count = 0;
      const value = JSON.parse(json, (_, each) => {
        count++;
        return each;
      });
      // Copies, since one value may land inside itself.
      const byPlace = new Map(changes.map(([place, odd]) => [1 + (place % count), structuredClone(odd)]));
      let place = 0;
      const text = JSON.stringify(value, (_, each) => (byPlace.has(place++) ? byPlace.get(place - 1) : each));
      return text.replaceAll(`"${DEEP}"`, '{"a":'.repeat(depth) + 1 + "}".repeat(depth));
    };
    return Object.assign(reshape, { [fc.toStringMethod]: () => fc.stringify(changes) });
  });
}

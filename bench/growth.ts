// Looks for repetitive input on which a reader takes more than linear time. Option: --seconds N, for each reader.
import { parseArgs } from "node:util";
import fc from "fast-check";
import { pumped, pumpsOf, READERS, type Reader } from "../test/fuzz/readers.ts";
import { check } from "./measure.ts";

type Pump = Parameters<typeof pumped>[0];

const [SHORT, LONG] = [10_000, 100_000];
/** Ten times the input takes 10 times as long when time is linear, and 100 times when it is quadratic. */
const MOST_GROWTH = 40;
/** Below this a ratio is noise, or shows only that a short input takes a short cut. */
const NOTICEABLE_MS = 5;

const { values: flags } = parseArgs({ options: { seconds: { type: "string", default: "5" } } });
let serial = 0;

function cpuMs(reader: Reader, pump: Pump, length: number): number {
  // A text that was seen before would come from a memo.
  const text = pumped(pump, length + pump[1].length * (serial++ % 7));
  const before = process.cpuUsage();
  reader.read(text);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

function growthOf(reader: Reader, pump: Pump): number {
  const measure = (): number => cpuMs(reader, pump, LONG) / Math.max(NOTICEABLE_MS, cpuMs(reader, pump, SHORT));
  const first = measure();
  return first > MOST_GROWTH / 2 ? Math.min(first, measure(), measure()) : first;
}

for (const reader of READERS) {
  let worst = { growth: 0, input: "" };
  let tried = 0;
  for (const end = performance.now() + Number(flags.seconds) * 1000; performance.now() < end; tried++) {
    for (const pump of fc.sample(pumpsOf(reader), { numRuns: 1, unbiased: true })) {
      const growth = growthOf(reader, pump);
      if (growth > worst.growth) worst = { growth, input: JSON.stringify(pump) };
    }
  }
  check(`${reader.name}, the worst growth of ${tried} inputs`, worst.growth, MOST_GROWTH);
  if (worst.growth > MOST_GROWTH) console.log(`       start, repeated piece and end: ${worst.input}`);
}

import { expect } from "vitest";
import { brokenRepliesFor, OPENING } from "./broken-replies.ts";
import { at, gateway, model } from "./gateway.ts";
import { type Way, WEATHER_CALL } from "./traffic.ts";

/** One call for an SDK to make, with the weather tool on offer. */
export interface Job {
  url: string;
  stream: boolean;
  forced: boolean;
}

/** What the SDK gave its caller: text so far, the arguments of the calls, and what it raised. */
export interface Outcome {
  text: string;
  calls: unknown[];
  error?: string;
}

const ANSWER = "Mild, på kaia.";

/** A healthy answer, a healthy call, and each broken reply with and without a fallback, behind gateways. */
export async function sdkTrials(way: Way, client: string) {
  const { stream } = way;
  const trials: { job: Job; check(outcome: Outcome): void }[] = [];
  const [talker, caller] = await Promise.all([model(() => ANSWER), model(() => WEATHER_CALL)]);
  const called = { text: "", calls: [{ city: "Oslo" }] };

  for (const [upstream, expected] of [
    [talker, { text: ANSWER, calls: [] }],
    [caller, called],
  ] as const) {
    const { url } = await gateway(upstream);
    trials.push({
      job: { url, stream, forced: false },
      check: (outcome) => expect.soft(outcome, client).toEqual(expected),
    });
  }
  for (const { name, answer, rule, isLate, isForced: forced = false } of brokenRepliesFor(way)) {
    const primary = await model(answer);
    const raised = { text: isLate ? OPENING : "", calls: [], error: expect.stringContaining(`failloud: ${rule}:`) };
    for (const fallbacks of [[], [at(caller)]]) {
      const { url } = await gateway(primary, { fallbacks, toolsProbe: false });
      const expected = fallbacks.length > 0 && !isLate ? called : raised;
      const check = (outcome: Outcome) =>
        expect.soft(outcome, `${client}, stream ${stream}, ${name}, ${fallbacks.length} fallbacks`).toEqual(expected);
      trials.push({ job: { url, stream, forced }, check });
    }
  }
  return trials;
}

import type { Finding } from "../core/index.ts";
import { inspect, type RuleSettings } from "../judge/index.ts";
import { type GuardOutputOptions, guardOutput, type OutputResult } from "../library/index.ts";
import type { Call } from "./call.ts";

export function runInspect(call: Call, given: { input: never; options: RuleSettings }): Finding[] {
  return inspect(given.input, call.revive(given.options));
}

export function runGuardOutput(
  call: Call,
  { text, messages, options }: { text: string; messages: object[] | null; options: GuardOutputOptions },
): Promise<OutputResult> {
  return guardOutput(text, { ...call.revive(options), ...(messages && { messages }) });
}

import type { Api } from "../../core/exchange.ts";
import type { Verdict } from "../../core/report.ts";

export const PROBES = [
  "reach",
  "model",
  "system",
  "tools",
  "tool-result",
  "second-turn",
  "stream",
  "context",
  "errors",
] as const;
export type ProbeId = (typeof PROBES)[number];

export interface Hop {
  url: URL;
  model: string;
  key?: string;
  headers?: Record<string, string>;
  /** Detected when absent. */
  api?: Api;
}

export interface ProbeResult {
  probe: ProbeId;
  verdict: Verdict;
  /** What was seen. It quotes no prompt, reply or key. */
  message: string;
  /** Of a failure: the id that its finding gets. */
  rule?: string;
}

export interface HopResult {
  /** Absent when the hop answered in no dialect. */
  api?: Api;
  /** One for each probe that was asked for, in the order of `PROBES`. */
  probes: ProbeResult[];
  /** As the hop counted them. */
  inputTokens: number;
  outputTokens: number;
}

import type { Item, Report, Verdict } from "../../core/index.ts";
import type { Api } from "../../wire/index.ts";
import type { ProbeId } from "./probes/list.ts";

export interface ProbeResult {
  probe: ProbeId;
  verdict: Verdict;
  /** What was seen. It quotes no prompt, reply or key. */
  message: string;
  /** The id of its finding: set for a failure, and for a pass that deserves a warning. */
  rule?: string;
  /** An earlier failure kept it from running. */
  skipped?: true;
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

export interface HopItem extends Item, HopResult {
  model: string;
  requests: number;
}

export interface DoctorReport extends Report<HopItem> {
  /** The innermost hop that fails, and a shell line that repeats the request that showed it. */
  culprit?: { id: string; probe: ProbeId; curl: string };
  summary: string;
}

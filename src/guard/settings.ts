import type { BudgetLimits } from "../core/index.ts";
import type { JudgeSettings } from "../judge/index.ts";
import type { Upstream } from "./upstream.ts";

export const MODES = ["observe", "enforce", "strict"] as const;
export type Mode = (typeof MODES)[number];

/** All that a mode is: whether the guard changes any traffic, and whether a result that it would label halts the call. */
export const MODE_EFFECTS: Record<Mode, { intervenes: boolean; haltsAtLabel: boolean }> = {
  observe: { intervenes: false, haltsAtLabel: false },
  enforce: { intervenes: true, haltsAtLabel: false },
  strict: { intervenes: true, haltsAtLabel: true },
};

/** One link of an alias's chain. Without a `url` it is the primary upstream, asked for `model`. */
type AliasStep = Partial<Upstream>;

export interface GuardSettings extends JudgeSettings {
  mode: Mode;
  fallbacks: Upstream[];
  /** Chains by alias. When there are any, every call must name one. */
  models?: Record<string, AliasStep[]>;
  /** The most requests that one call may cause upstream, a correction included. */
  attempts: number;
  /** In seconds, as `policyShape` describes them. */
  timeouts: { firstByte: number; silence: number; deadline: number };
  budget?: BudgetLimits;
  dateLine: boolean;
  toolsProbe: boolean;
}

export const DEFAULT_SETTINGS: GuardSettings = {
  mode: "enforce",
  fallbacks: [],
  attempts: 5,
  timeouts: { firstByte: 60, silence: 300, deadline: 900 },
  dateLine: false,
  toolsProbe: true,
};

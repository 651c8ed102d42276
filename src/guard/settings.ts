import type { BudgetLimits } from "../core/index.ts";
import type { RuleSettings } from "../judge/index.ts";
import type { Upstream } from "./upstream.ts";

export const MODES = ["observe", "enforce", "strict"] as const;
export type Mode = (typeof MODES)[number];

/** One step of an alias's chain. Without a `url` it is the primary upstream, asked for `model`. */
export type AliasStep = Partial<Upstream>;

export interface GuardSettings extends RuleSettings {
  mode: Mode;
  fallbacks: Upstream[];
  /** Chains by alias. When there are any, every call must name one. */
  models?: Record<string, AliasStep[]>;
  /** The most requests that one call may cause upstream, a correction included. */
  attempts: number;
  /** In seconds: how long an upstream may send nothing, and how long a call may take before its reply starts. */
  timeouts: { silence: number; deadline: number };
  budget?: BudgetLimits;
  dateLine: boolean;
  toolsProbe: boolean;
}

export const DEFAULT_SETTINGS: GuardSettings = {
  mode: "enforce",
  fallbacks: [],
  attempts: 5,
  timeouts: { silence: 300, deadline: 900 },
  dateLine: false,
  toolsProbe: true,
};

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

/** What is laid over the gateway's settings for one caller. */
interface CallerSettings extends Pick<JudgeSettings, "rules" | "tools"> {
  mode?: Mode;
  /** Only a token proves this name. */
  hasTokens?: boolean;
}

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
  /** By name. */
  callers?: Record<string, CallerSettings>;
}

export const DEFAULT_SETTINGS: GuardSettings = {
  mode: "enforce",
  fallbacks: [],
  attempts: 5,
  timeouts: { firstByte: 60, silence: 300, deadline: 900 },
  dateLine: false,
  toolsProbe: true,
};

/** The settings of one caller's calls. Its rules and contracts change only the keys that they name. */
export function settingsFor(settings: GuardSettings, caller: string | undefined): GuardSettings {
  const { callers = {}, tools: shared = {} } = settings;
  const own = caller !== undefined && Object.hasOwn(callers, caller) ? callers[caller] : undefined;
  if (!own) return settings;
  const tools = { ...shared };
  for (const [name, tool] of Object.entries(own.tools ?? {})) {
    const under = Object.hasOwn(shared, name) ? shared[name] : undefined;
    const rules = under?.rules && { rules: { ...under.rules, ...tool.rules } };
    tools[name] = under ? { ...under, ...tool, ...rules } : tool;
  }
  return { ...settings, mode: own.mode ?? settings.mode, rules: { ...settings.rules, ...own.rules }, tools };
}

/** Whether no caller's traffic is changed. */
export function onlyObserves({ mode, callers = {} }: GuardSettings): boolean {
  return [mode, ...Object.values(callers).map((own) => own.mode ?? mode)].every((each) => each === "observe");
}

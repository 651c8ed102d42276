import type { z } from "zod";
import { type Finding, IN_CODE, lazy, someFunction, validate } from "../../core/index.ts";
import { chainMistakes, type GuardSettings, type Mode, policyShape, withDefaults } from "../../guard/index.ts";
import { type RuleSettings, withRuleSettings } from "../../judge/index.ts";
import type { Api } from "../../wire/index.ts";

interface UpstreamOptions {
  /** With or without `/v1`. */
  url: string;
  /** Sent in place of the caller's key. */
  key?: string;
  /** Sent in place of the caller's model name. */
  model?: string;
  headers?: Record<string, string>;
  /** Lets a fallback on another origin have the caller's key. */
  forwardKey?: boolean;
  /** The APIs that it speaks. All, when left out. */
  apis?: readonly Api[];
}

/** The options of the policy that `guardedFetch` and `runAgent` both take. */
export interface GuardOptions extends RuleSettings {
  /** Who answers when the upstream fails, in order. A string is a URL. */
  fallbacks?: readonly (string | UpstreamOptions)[];
  /** The most requests that one call may cause upstream. */
  attempts?: number;
  /**
   * In seconds: how long a stream waits for headers while a fallback is left, how long an upstream may send nothing,
   * and how long a call may take before its reply starts.
   */
  timeouts?: { firstByte?: number; silence?: number; deadline?: number };
  /** Whether to find out from token counts that tools reach the model, when it answers without calling one. */
  toolsProbe?: boolean;
  /** Makes the real requests. The global `fetch` by default. */
  fetch?: typeof fetch;
  /** Hears every finding. What it throws becomes a process warning. */
  onFinding?: (finding: Finding) => void;
}

export interface GuardedFetchOptions extends GuardOptions {
  mode?: Mode;
  /** Chains by alias. A string is a URL or a model name. When there are any, every call must name one. */
  models?: Record<string, readonly (string | Partial<UpstreamOptions>)[]>;
  /** Ceilings for all calls through this function, or for those that share an `x-failloud-run` header. */
  budget?: { calls?: number; seconds?: number };
  /** Tell the model today's date. */
  dateLine?: boolean;
}

const HOOKS = { fetch: someFunction.optional(), onFinding: someFunction.optional() };

export const guardOptions = lazy((): z.ZodType => {
  const { fallbacks, attempts, timeouts, toolsProbe } = policyShape(IN_CODE);
  return withRuleSettings({ fallbacks, attempts, timeouts, toolsProbe, ...HOOKS });
});

const guardedFetchOptions = lazy(() =>
  withRuleSettings({ ...policyShape(IN_CODE), ...HOOKS }).superRefine((options, context) => {
    for (const mistake of chainMistakes(options)) context.addIssue({ code: "custom", ...mistake });
  }),
);

/** Throws a `UsageError` when an option is wrong. */
export function settingsFrom(options: GuardedFetchOptions): GuardSettings {
  const {
    fetch: _fetch,
    onFinding: _onFinding,
    ...given
  } = validate(guardedFetchOptions(), options, "guardedFetch: options");
  return withDefaults(given);
}

import {
  APIS,
  type Api,
  aBoolean,
  aCount,
  aFunction,
  aHeaderValue,
  aUrl,
  type Check,
  type Finding,
  fields,
  listOf,
  oneOf,
  recordOf,
  someHeaders,
  someSeconds,
  someText,
  UsageError,
} from "../../core/index.ts";
import {
  type AliasStep,
  DEFAULT_SETTINGS,
  type GuardSettings,
  MODES,
  type Mode,
  parseUpstreamUrl,
} from "../../guard/index.ts";
import { type RuleSettings, withRuleSettings } from "../../judge/index.ts";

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
  /** In seconds: how long an upstream may send nothing, and how long a call may take before its reply starts. */
  timeouts?: { silence?: number; deadline?: number };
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

const UPSTREAM = {
  url: aUrl,
  key: aHeaderValue,
  model: someText,
  headers: someHeaders,
  forwardKey: aBoolean,
  apis: listOf(oneOf(APIS)),
} satisfies Record<keyof UpstreamOptions, Check>;

const aFallback: Check = (value, path) => (typeof value === "string" ? aUrl : fields(UPSTREAM, "url"))(value, path);
const aStep: Check = (value, path) => fields(UPSTREAM)(typeof value === "string" ? spelledOut(value) : value, path);

const POLICY = {
  fallbacks: listOf(aFallback),
  attempts: aCount,
  timeouts: fields({ silence: someSeconds, deadline: someSeconds }),
  toolsProbe: aBoolean,
  fetch: aFunction,
  onFinding: aFunction,
} satisfies Record<Exclude<keyof GuardOptions, keyof RuleSettings>, Check>;

export const guardOptions = withRuleSettings(POLICY);

export const guardedFetchOptions: Check = (value, path) => {
  withRuleSettings({
    mode: oneOf(MODES),
    models: recordOf(listOf(aStep, 1)),
    budget: fields({ calls: aCount, seconds: someSeconds }),
    dateLine: aBoolean,
    ...POLICY,
  })(value, path);
  const { models, fallbacks } = value as GuardedFetchOptions;
  if (models && fallbacks) {
    throw new UsageError(`With ${path}.models, each alias has its own chain. Move the fallbacks into those chains.`);
  }
};

export function settingsFrom(options: GuardedFetchOptions): GuardSettings {
  const { fetch: _fetch, onFinding: _onFinding, fallbacks = [], models, timeouts = {}, ...rest } = options;
  return {
    ...DEFAULT_SETTINGS,
    ...defined(rest),
    timeouts: { ...DEFAULT_SETTINGS.timeouts, ...defined(timeouts) },
    fallbacks: fallbacks.map((each) => ({
      ...stepFrom(each),
      url: parseUpstreamUrl(typeof each === "string" ? each : each.url),
    })),
    models: models && Object.fromEntries(Object.entries(models).map(([alias, steps]) => [alias, steps.map(stepFrom)])),
  };
}

export function stepFrom(step: string | Partial<UpstreamOptions>): AliasStep {
  const { url, key, headers, apis, ...rest } = typeof step === "string" ? spelledOut(step) : step;
  return defined({
    ...rest,
    url: url === undefined ? undefined : parseUpstreamUrl(url),
    key: key?.trim(),
    headers: headers && Object.fromEntries(new Headers(headers)),
    apis: apis && [...apis],
  });
}

function spelledOut(step: string): Partial<UpstreamOptions> {
  return step.includes("://") ? { url: step } : { model: step };
}

/** An option that is `undefined` must not replace a default. */
function defined<T extends object>(options: T): Partial<T> {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)) as Partial<T>;
}

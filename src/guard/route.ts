import { clip } from "../core/index.ts";
import { Refusal } from "../http/index.ts";
import type { GuardSettings } from "./settings.ts";
import type { ChainLink, Upstream } from "./upstream.ts";

/** The upstreams that may answer a call, in order. */
export function chainFor(settings: GuardSettings, primary: Upstream | undefined, model = ""): ChainLink[] {
  const upstreams = settings.models
    ? aliasChain(settings.models, primary, model)
    : [required(primary), ...settings.fallbacks];
  // An alias may start at another provider than the one that the caller's key was meant for.
  const origin = (primary ?? upstreams[0])?.url.origin;
  return upstreams.map((upstream, index) => ({
    isFallback: index > 0,
    // Only the upstream that the caller's path was made for can take it whole.
    isPrimary: upstream.url === primary?.url,
    isTrusted: upstream.url.origin === origin || upstream.forwardKey === true,
    ...upstream,
  }));
}

/** Where everything goes that is not a model call we can read. */
export function relayTarget({ models = {} }: GuardSettings, primary: Upstream | undefined): ChainLink {
  const first = Object.values(models)[0]?.[0];
  const upstream = required(primary ?? (first?.url && { ...first, url: first.url }));
  return { ...upstream, model: undefined, isPrimary: true, isTrusted: true };
}

function aliasChain(
  models: NonNullable<GuardSettings["models"]>,
  primary: Upstream | undefined,
  model: string,
): Upstream[] {
  const steps = Object.hasOwn(models, model) ? models[model] : undefined;
  if (!steps) {
    const known = Object.keys(models).join(", ");
    throw new Refusal(404, "unknown-model", `"${clip(model, 80)}" is not a configured model. Use one of: ${known}.`);
  }
  return steps.map((step) => (step.url ? { ...step, url: step.url } : { ...required(primary), ...step }));
}

function required(primary: Upstream | undefined): Upstream {
  if (primary) return primary;
  const message =
    "No upstream is named for this API, and the key is not of the provider's own form, so it was sent nowhere. Pass --upstream URL.";
  throw new Refusal(400, "no-upstream", message);
}

import { type GuardSettings, nameOf, type Upstream } from "../guard/index.ts";

/** One upstream in one of this gateway's chains. The ledger also holds those of `run`, and of earlier configs. */
export interface ChainStep {
  upstream: string;
  /** Absent when it is asked for the caller's model. */
  model?: string;
  /** The alias whose chain it is in. */
  alias?: string;
  isFallback: boolean;
}

type UpstreamModel = Pick<ChainStep, "upstream" | "model">;

export function chainStepsOf({ models, fallbacks }: GuardSettings, primary: Upstream | undefined): ChainStep[] {
  const chains = models ? Object.entries(models) : [[undefined, [{}, ...fallbacks]] as const];
  return chains.flatMap(([alias, chain]) =>
    chain.flatMap((step: Partial<Upstream>, index) => {
      const { url, model = alias } = step.url ? step : { ...primary, ...step };
      return url ? [{ upstream: nameOf({ url }), model, alias, isFallback: index > 0 }] : [];
    }),
  );
}

export function isAt(step: UpstreamModel, { upstream, model }: UpstreamModel): boolean {
  return step.upstream === upstream && (step.model ?? model) === model;
}

/** The configured step that a recorded attempt matches. Of several, the one in the same role: primary or fallback. */
export function chainStepFor(steps: ChainStep[], attempt: ChainStep): ChainStep | undefined {
  const own = steps.filter((step) => isAt(step, attempt));
  return own.find(({ isFallback }) => isFallback === attempt.isFallback) ?? own[0];
}

import { type GuardSettings, nameOf, type Upstream } from "../guard/index.ts";

/** One place in a chain of this gateway's. The ledger also knows those of `run`, and of earlier configs. */
export interface Step {
  upstream: string;
  /** Absent when it is asked for the caller's model. */
  model?: string;
  /** The alias whose chain it is in. */
  alias?: string;
  isFallback: boolean;
}

type Place = Pick<Step, "upstream" | "model">;

export function stepsOf({ models, fallbacks }: GuardSettings, primary: Upstream | undefined): Step[] {
  const chains = models ? Object.entries(models) : [[undefined, [{}, ...fallbacks]] as const];
  return chains.flatMap(([alias, chain]) =>
    chain.flatMap((step: Partial<Upstream>, index) => {
      const { url, model = alias } = step.url ? step : { ...primary, ...step };
      return url ? [{ upstream: nameOf({ url }), model, alias, isFallback: index > 0 }] : [];
    }),
  );
}

export function isAt(step: Place, { upstream, model }: Place): boolean {
  return step.upstream === upstream && (step.model ?? model) === model;
}

/** The step that an attempt would be today. Where an upstream has several, the one in the same role. */
export function stepFor(steps: Step[], attempt: Step): Step | undefined {
  const own = steps.filter((step) => isAt(step, attempt));
  return own.find(({ isFallback }) => isFallback === attempt.isFallback) ?? own[0];
}

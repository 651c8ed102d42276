import { plural } from "../../core/text.ts";
import type { CallFilter, Ledger, StoredCall } from "../../ledger/ledger.ts";
import { tidy } from "../names.ts";
import { type Condition, duration } from "./condition.ts";
import type { Threshold } from "./settings.ts";
import type { Problem } from "./state.ts";

type Reader = Pick<Ledger, "calls" | "upstreams">;

interface Refusal {
  model: string;
  /** Absent when it was failloud that knew no such alias. */
  upstream?: string;
  status?: number;
  time: number;
  caller?: string;
}

/** Most servers answer an unknown model with 404. Routers such as LiteLLM answer with 400. */
const REFUSING = [400, 404];
const MOST_CALLS_READ = 1000;
const MOST_CALLERS_NAMED = 10;

/** An upstream, or failloud itself, keeps refusing a model name and has not answered to it since. */
export function refusedModel(ledger: Reader, { count = 3, window = 3600 }: Threshold = {}): Condition {
  return {
    name: "refused-model",
    async check(now, isFiring) {
      const since = now - window * 1000;
      // A fallback that is refused may be followed by one that answers.
      const [failed, fellBack, activity] = await Promise.all([
        callsSince(ledger, { outcome: "failed" }, since),
        callsSince(ledger, { outcome: "fell-back" }, since),
        ledger.upstreams(),
      ]);
      const answered = new Map(activity.map((each) => [idOf(each), each.lastAnswered ?? 0]));
      const groups = new Map<string, [Refusal, ...Refusal[]]>();
      for (const refusal of [...failed, ...fellBack].flatMap(refusalsIn)) {
        const id = idOf(refusal);
        if (refusal.time > (answered.get(id) ?? 0)) groups.set(id, [refusal, ...(groups.get(id) ?? [])]);
      }

      const problems: Problem[] = [];
      for (const [id, refusals] of groups) {
        if (refusals.length < (isFiring(id) ? 1 : count)) continue;
        if (!refusals[0].upstream && (await hasBecomeAlias(ledger, refusals[0].model))) continue;
        problems.push({ id, ...describe(refusals, window) });
      }
      return problems;
    },
  };
}

function idOf({ upstream = "failloud", model }: Pick<Refusal, "upstream" | "model">): string {
  return `${upstream} ${tidy(model)}`;
}

async function callsSince(ledger: Reader, filter: CallFilter, since: number): Promise<StoredCall[]> {
  const calls: StoredCall[] = [];
  let cursor: string | undefined;
  do {
    const page = await ledger.calls(filter, { cursor, limit: 200 });
    calls.push(...page.calls.filter(({ time }) => time >= since));
    cursor = page.calls.every(({ time }) => time >= since) ? page.next : undefined;
  } while (cursor && calls.length < MOST_CALLS_READ);
  return calls;
}

function refusalsIn({ refusal, model = "", time, caller, attempts }: StoredCall): Refusal[] {
  if (refusal === "unknown-model") return [{ model, time, caller }];
  return attempts.flatMap(({ upstream, model, status = 0, time }) =>
    model && REFUSING.includes(status) ? [{ upstream, model, status, time, caller }] : [],
  );
}

async function hasBecomeAlias(ledger: Reader, model: string): Promise<boolean> {
  const [latest] = (await ledger.calls({ model }, { limit: 1 })).calls;
  return latest?.model === model && latest.refusal !== "unknown-model";
}

function describe(refusals: [Refusal, ...Refusal[]], window: number): Omit<Problem, "id"> {
  const [{ upstream, model, status }] = refusals;
  const callers = [...new Set(refusals.map(({ caller }) => tidy(caller ?? "an unnamed caller")))].sort();
  const more = callers.length - MOST_CALLERS_NAMED;
  const from = callers.slice(0, MOST_CALLERS_NAMED).join(", ") + (more > 0 ? ` and ${more} more` : "");
  const seen = `${plural(refusals.length, "call")} in the last ${duration(window)}, from ${from},`;
  return {
    title: `${upstream ?? "failloud"} keeps refusing the model "${tidy(model)}"`,
    message: upstream
      ? `${seen} got status ${status}, and none has been answered since. Check that the upstream has a model of this name. If it has, check the ${status === 404 ? "path" : "other fields"} of the request.`
      : `${seen} named it, and it is not an alias. Change the name in the caller, or add it under \`models\`.`,
  };
}

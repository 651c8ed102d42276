import { blocks, plural } from "../../core/index.ts";
import { STATUS_HINTS } from "../../guard/index.ts";
import { BAD_REQUEST, type CallFilter, failureOf, isAhead, type Ledger, type StoredCall } from "../../ledger/index.ts";
import { type ChainStep, chainStepFor } from "../chain-steps.ts";
import { callerName, displayName, someOf } from "../names.ts";
import { type Condition, inTheLast } from "./condition.ts";
import type { Threshold } from "./settings.ts";
import type { Problem } from "./state.ts";

type Reader = Pick<Ledger, "calls" | "upstreams">;

interface Failure {
  model: string;
  /** Absent, like `cause`, when it was failloud that knew no such alias. */
  upstream?: string;
  cause?: string;
  status?: number;
  isFallback?: boolean;
  time: number;
  caller?: string;
  call: string;
}

/** Those of one upstream and model since its last answer, the latest first. */
type Failures = [Failure, ...Failure[]];

/** Most servers answer an unknown model with 404. Routers such as LiteLLM answer with 400. */
const REFUSING = [400, 404];
const MAX_CALLS_READ = 1000;
const MAX_CALLERS_NAMED = 10;

/** An upstream of `steps`, or failloud itself, keeps failing calls for a model and has answered none since. */
export function failingUpstream(
  ledger: Reader,
  steps: ChainStep[],
  { count = 3, window = 3600 }: Threshold = {},
): Condition {
  return {
    name: "upstream",
    async check(now, isFiring) {
      const since = now - window * 1000;
      // An upstream that fails may be followed by one that answers.
      const [failed, fellBack] = await Promise.all([
        callsSince(ledger, { outcome: "failed" }, since),
        callsSince(ledger, { outcome: "fell-back" }, since),
      ]);
      // Read last, so that it holds every answer that came before those failures.
      const activity = await ledger.upstreams();
      const answered = new Map(activity.map((each) => [idOf(each), each.lastAnswered ?? 0]));
      const groups = new Map<string, Failures>();
      const all = [...failed, ...fellBack].flatMap((call) => failuresIn(call, steps));
      for (const failure of all.sort((a, b) => b.time - a.time)) {
        const id = idOf(failure);
        if (failure.time <= (answered.get(id) ?? 0) || isAhead(failure.time, now)) continue;
        const group = groups.get(id);
        if (group) group.push(failure);
        else groups.set(id, [failure]);
      }

      const problems: Problem[] = [];
      for (const [id, failures] of groups) {
        const hasAnswered = (answered.get(id) ?? 0) >= since;
        // Failures that age out of the window are no recovery. An answer is one, and the count starts anew.
        const goesOn = isFiring(id) && !hasAnswered;
        const counted = hasAnswered ? withoutCallersMistakes(failures) : failures;
        if (counted.length < (goesOn ? 1 : count)) continue;
        if (!failures[0].upstream && (await hasBecomeAlias(ledger, failures[0].model))) continue;
        const severity = failures.every(({ isFallback }) => isFallback) ? "warning" : "error";
        problems.push({ id, ...describe(failures, window), severity, call: failures[0].call });
      }
      return problems;
    },
  };
}

function idOf({ upstream = "failloud", model }: Pick<Failure, "upstream" | "model">): string {
  return `${upstream} ${displayName(model)}`;
}

async function callsSince(ledger: Reader, filter: CallFilter, since: number): Promise<StoredCall[]> {
  const calls: StoredCall[] = [];
  let cursor: string | undefined;
  do {
    const page = await ledger.calls(filter, { cursor, limit: 200, since });
    calls.push(...page.calls);
    cursor = page.next;
  } while (cursor && calls.length < MAX_CALLS_READ);
  return calls;
}

function failuresIn(call: StoredCall, steps: ChainStep[]): Failure[] {
  const { refusal, model = "", time, caller, id } = call;
  if (refusal === "unknown-model") return [{ model, time, caller, call: id }];
  return call.attempts.flatMap((attempt) => {
    const { upstream, model, status, time, findings } = attempt;
    const [cause, step] = [failureOf(attempt, call), chainStepFor(steps, attempt)];
    // Bad replies have the alert of their rule.
    if (!model || !cause || !step || findings.some(blocks)) return [];
    return [{ upstream, model, cause, status, isFallback: step.isFallback, time, caller, call: id }];
  });
}

/** While a model is known to work, requests that it turns down as bad are their sender's fault, if there is only one. */
function withoutCallersMistakes(failures: Failure[]): Failure[] {
  const isBadRequest = ({ status = 0 }: Failure): boolean => BAD_REQUEST.includes(status);
  const senders = new Set(failures.filter(isBadRequest).map(({ caller }) => caller));
  return senders.size > 1 ? failures : failures.filter((failure) => !isBadRequest(failure));
}

async function hasBecomeAlias(ledger: Reader, model: string): Promise<boolean> {
  const [latest] = (await ledger.calls({ model }, { limit: 1 })).calls;
  return latest?.model === model && latest.refusal !== "unknown-model";
}

function describe(failures: Failures, window: number): Pick<Problem, "title" | "message"> {
  const [{ upstream, model, cause, status = 0 }] = failures;
  const callers = failures.map(({ caller }) => callerName(caller));
  const from = someOf(callers, MAX_CALLERS_NAMED);
  const seen = `${plural(failures.length, "call")} ${inTheLast(window)}, from ${from},`;
  if (upstream && !REFUSING.includes(status)) {
    return {
      title: `${upstream} keeps failing for the model "${displayName(model)}"`,
      message: `${seen} failed there, and none has been answered since. The latest failure: ${cause}. ${STATUS_HINTS[status] ?? "Check that it is up and within its limits, and see its log."}`,
    };
  }
  return {
    title: `${upstream ?? "failloud"} keeps refusing the model "${displayName(model)}"`,
    message: upstream
      ? `${seen} got status ${status}, and none has been answered since. Check that the upstream has a model of this name. If it has, check the ${status === 404 ? "path" : "other fields"} of the request.`
      : `${seen} named it, and it is not an alias. Change the name in the caller, or add it under \`models\`.`,
  };
}

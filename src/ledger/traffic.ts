import { type Attempt, isError } from "../core/index.ts";
import type { CallerTraffic, RuleTraffic, StoredCall, Traffic, TrafficFilter } from "./ledger.ts";
import { type Db, positionOf } from "./tables.ts";

const PAGE = 2000;

/** No index holds the tools sent or the upstream of a call, so this reads every call of the window. */
export async function trafficOf(db: Db, { since, upstream: isWanted }: TrafficFilter): Promise<Traffic> {
  const callers = new Map<string, CallerTraffic>();
  const rules = new Map<string, RuleTraffic>();
  let elsewhere = 0;
  for await (const call of callsSince(db, since)) {
    const attempts = call.attempts.filter(({ upstream }) => isWanted(upstream));
    if (attempts.length === 0) {
      if (call.attempts.length > 0) elsewhere++;
      continue;
    }
    countCaller(callers, call, attempts);
    countRules(rules, call, attempts);
  }
  return { callers: [...callers.values()], rules: [...rules.values()], elsewhere };
}

/** Oldest first. */
async function* callsSince(db: Db, since: number): AsyncGenerator<StoredCall> {
  let after: string | undefined = positionOf(since);
  while (after) {
    const rows: { position: string; record: string }[] = await db
      .selectFrom("failloud_calls")
      .select(["position", "record"])
      .where("position", ">", after)
      .orderBy("position")
      .limit(PAGE)
      .execute();
    for (const { record } of rows) yield JSON.parse(record);
    after = rows[PAGE - 1]?.position;
  }
}

function countCaller(callers: Map<string, CallerTraffic>, call: StoredCall, attempts: Attempt[]): void {
  const { caller = "", time, toolsSent = 0 } = call;
  const seen = callers.get(caller) ?? { caller, calls: 0, withTools: 0, withErrors: 0, first: time, last: time };
  seen.calls++;
  seen.last = time;
  if (toolsSent > 0) seen.withTools++;
  if (attempts.some(({ findings }) => findings.some(isError))) seen.withErrors++;
  callers.set(caller, seen);
}

/** An upstream is not to blame for what was found in a request, so only the findings of its replies count. */
function countRules(rules: Map<string, RuleTraffic>, { caller = "", time }: StoredCall, attempts: Attempt[]): void {
  const findings = attempts.flatMap((attempt) => attempt.findings);
  for (const [key, { rule, severity }] of new Map(findings.map((each) => [`${each.severity} ${each.rule}`, each]))) {
    const id = `${key} ${caller}`;
    const seen = rules.get(id) ?? { caller, rule, severity, calls: 0, first: time, last: time };
    seen.calls++;
    seen.last = time;
    rules.set(id, seen);
  }
}

import { digest } from "../src/core/digest.ts";
import type { Finding } from "../src/core/finding.ts";
import type { Attempt, CallRecord } from "../src/core/record.ts";
import { seededRandom } from "../test/support/seeded.ts";

const RULES = ["tool-failure", "masked-failure", "empty-reply", "ungrounded-claim", "stale-date", "unknown-tool"];
const MESSAGE = "The tool failed: its result is an error page. Check the service behind it, and what the agent said.";
const random = seededRandom("calls");

/** Low numbers are far more common than high ones, as in real traffic. */
function skewed(count: number): number {
  return Math.floor(random() ** 3 * count);
}

/**
 * Made-up traffic: 500 callers, 12 models, 40 tools, a tool result in three calls of five, and a finding in every fifth.
 * A third of the callers are observed. Even callers use only even models, so that common values exist which never meet. The first call alone has the "rare" values.
 */
export function madeUpCall(index: number, time: number): CallRecord {
  const isRare = index === 0;
  const name = (kind: string, number: number): string => `${kind}-${isRare ? "rare" : number}`;
  const caller = skewed(500);
  const model = name("model", 2 * skewed(6) + (caller % 2));
  const tool = name("tool", skewed(40));
  const rule = isRare ? "runaway-loop" : (RULES[skewed(RULES.length)] ?? "");
  const findings: Finding[] = isRare || random() < 0.2 ? [{ rule, severity: "warning", message: MESSAGE, tool }] : [];
  const outcome = findings[0]?.rule === "tool-failure" ? "broken" : "good";
  const identity = { round: digest(`round ${index}`), key: digest(`key ${index}`) };
  const usual = { model, time, milliseconds: 900, findings: [] };
  const failed: Attempt = { ...usual, upstream: "http://primary.test", isFallback: false, status: 503 };
  const fellBack = random() < 0.03;
  const answer: Attempt = {
    ...usual,
    upstream: fellBack ? "http://fallback.test" : failed.upstream,
    isFallback: fellBack,
    status: 200,
    toolCalls: random() < 0.3 ? [tool] : [],
  };
  return {
    id: time.toString(36) + index.toString(16).padStart(12, "0"),
    time,
    milliseconds: 900,
    api: "openai-chat",
    caller: name("caller", caller),
    run: `run-${index >> 3}`,
    model,
    toolsSent: 5,
    stream: true,
    inputTokens: 2000,
    outputTokens: 150,
    outcome: isRare ? "cancelled" : fellBack ? "fell-back" : "answered",
    observed: caller % 3 === 0 || undefined,
    results: findings.length > 0 || random() < 0.5 ? [{ tool, outcome, identity }] : undefined,
    round: digest(`round ${index + 1}`),
    findings,
    labelled: 0,
    attempts: fellBack ? [failed, answer] : [answer],
    crashes: [],
  };
}

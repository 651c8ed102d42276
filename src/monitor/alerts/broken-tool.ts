import { plural } from "../../core/index.ts";
import { namesTool } from "../../judge/index.ts";
import type { Ledger, ToolHealth } from "../../ledger/index.ts";
import { callerName, displayName } from "../names.ts";
import { readTools } from "../tools.ts";
import { recentWords, utc } from "../words.ts";
import type { Condition } from "./condition.ts";
import type { Problem } from "./state.ts";

const NAME = "tool";
/** So that a tool with many callers leaves room for other tools' alerts. */
const MAX_CALLERS = 5;

/** More than a page lists, so that an alert does not recover because others have pushed it out. */
export const ALERTS_READ = { limit: 1000 };

/** A tool that fits one of `patterns` is broken for a caller. */
export function brokenTool(ledger: Pick<Ledger, "tools">, patterns = ["*"]): Condition {
  return {
    name: NAME,
    async check(now) {
      const { listed } = await readTools(ledger, now, ALERTS_READ);
      const callers = new Map<string, number>();
      return listed.flatMap((health) => {
        const { tool, state } = health;
        if (state !== "broken" || !patterns.some((pattern) => namesTool(pattern, tool))) return [];
        const place = (callers.get(tool) ?? 0) + 1;
        callers.set(tool, place);
        return place <= MAX_CALLERS ? problemOf(health) : [];
      });
    },
  };
}

/** It only repeats what the state of the tools says, and some seconds later. */
export function isToolAlert({ id, scope }: Problem): boolean {
  return scope !== undefined && id.startsWith(`${NAME}:`);
}

function problemOf(health: ToolHealth): Problem {
  const { since = 0, lastFailure, lastGood, brokenFor = 1, marked, stopped, call } = health;
  const [tool, caller] = [displayName(health.tool), callerName(health.caller)];
  const message = [
    `Broken since ${utc(since)}: ${recentWords(health)} (${lastFailure}).`,
    lastGood === undefined ? "No good result is on record." : `The last good result was at ${utc(lastGood)}.`,
    marked + stopped > 0 &&
      `In the last day ${plural(stopped, "answer was", "answers were")} stopped, and ${marked} marked.`,
    brokenFor > 1 && `It is broken for ${plural(brokenFor - 1, "other caller")} too.`,
    "Repair the tool, or give it a contract if these results are good.",
  ];
  return {
    id: `${tool} ${caller}`,
    title: `The tool ${tool} is broken for ${caller}`,
    message: message.filter(Boolean).join(" "),
    severity: "error",
    scope: "callers",
    tool,
    caller: health.caller && caller,
    call,
  };
}

import type { ToolCall } from "../../core/index.ts";
import { isSuccess } from "../../http/index.ts";
import { broken, classifyResult, type Failure, purposeOf } from "../../judge/index.ts";
import { type AttemptFailure, saysDropped, statusFailure } from "./attempt-failure.ts";
import type { Contract } from "./contract.ts";
import type { ToolReturn } from "./tool-return.ts";

/** A write that was taken, or a success with nothing to say. */
const NEEDS_NO_BODY = [201, 202, 204, 205];
const NOTHING = /^(?:null|\{\s*\})?$/;

/** What the status, the error flag and the `tool-failure` rule say about a result. */
export function judgeReturn(returned: ToolReturn, call: ToolCall, contract: Contract): AttemptFailure | undefined {
  const { status, headers, value } = returned;
  const ended = classifyResult({ ...returned, call }, contract);
  const isMissing = NOTHING.test(returned.text.trim()) && !contract.allowEmpty && asksForRows(call, contract);
  const shown = ended?.ordinary && !isMissing ? undefined : ended;
  const isRefused = status !== undefined && !(contract.statuses?.includes(status) ?? isSuccess(status));
  const found = isRefused ? statusFailure(status, shown) : contentFailure(returned, shown);
  if (!found) return undefined;
  const isDropped = found.kind === "declared-error" && saysDropped(found.quote ?? "");
  return { ...found, cause: value, isDropped, retryAfter: headers?.get("retry-after") ?? undefined };
}

/** Such a call says "none" with an empty list. Any other SQL may be a write, which has nothing to say. */
function asksForRows(call: ToolCall, contract: Contract): boolean {
  const { kind } = purposeOf(call.name, call, contract.kind);
  return kind === "search" || (kind === "sql" && /(?:^|")\s*select\s/i.test(call.arguments));
}

function contentFailure({ status, text, flagged, isGarbled }: ToolReturn, shown?: Failure): Failure | undefined {
  // The contract expects this error status, and so the error in its body.
  if (status !== undefined && !isSuccess(status)) return undefined;
  if (flagged) return { ...(shown ?? broken("declared-error", "its error flag is set", text)), confident: true };
  if (NOTHING.test(text.trim())) {
    // The rule only doubts an empty result of an unknown tool. Here it is a failure, since `allowEmpty` can permit it.
    return shown && !NEEDS_NO_BODY.includes(status ?? 200) ? { ...shown, confident: true } : undefined;
  }
  return isGarbled && !shown?.confident ? broken("cut-off", "its JSON does not parse", text.slice(-80)) : shown;
}

import type { ToolCall } from "../../core/index.ts";
import { isSuccess } from "../../http/index.ts";
import { broken, classifyResult, type Failure } from "../../judge/index.ts";
import type { Contract } from "./contract.ts";
import { type Fault, saysDropped, statusFault } from "./fault.ts";
import type { Reading } from "./reading.ts";

/** A write that was taken, or a success with nothing to say. */
const NEEDS_NO_BODY = [201, 202, 204, 205];
const NOTHING = /^(?:null|\{\s*\})?$/;

/** What the status, the error flag and the `tool-failure` rule say about a result. */
export function judgeReading(reading: Reading, call: ToolCall, contract: Contract): Fault | undefined {
  const { status, headers, value } = reading;
  const ended = classifyResult({ ...reading, call }, contract);
  const shown = ended?.ordinary ? undefined : ended;
  const isRefused = status !== undefined && !(contract.statuses?.includes(status) ?? isSuccess(status));
  const failure = isRefused ? statusFault(status, shown) : contentFailure(reading, shown);
  if (!failure) return undefined;
  const isDropped = failure.kind === "declared-error" && saysDropped(failure.quote ?? "");
  return { ...failure, cause: value, isDropped, retryAfter: headers?.get("retry-after") ?? undefined };
}

function contentFailure({ status, text, flagged, isGarbled }: Reading, shown?: Failure): Failure | undefined {
  // The contract expects this error status, and so the error in its body.
  if (status !== undefined && !isSuccess(status)) return undefined;
  if (flagged) return { ...(shown ?? broken("declared-error", "its error flag is set", text)), confident: true };
  if (NOTHING.test(text.trim())) {
    // The rule allows that a tool it does not know may return nothing. Here `allowEmpty` is there to say so.
    return shown && !NEEDS_NO_BODY.includes(status ?? 200) ? { ...shown, confident: true } : undefined;
  }
  return isGarbled && !shown?.confident ? broken("cut-off", "its JSON does not parse", text.slice(-80)) : shown;
}

import type { CodeRule } from "./code-rule.ts";
import { ignoredFailure } from "./ignored-failure.ts";
import { longWorkInRequest } from "./long-work-in-request.ts";
import { lossyProxy } from "./lossy-proxy.ts";
import { noDate } from "./no-date.ts";
import { noDeadline } from "./no-deadline.ts";
import { rawModelName } from "./raw-model-name.ts";
import { swallowedError } from "./swallowed-error.ts";
import { toolsNotResent } from "./tools-not-resent.ts";
import { unaggregatedFanOut } from "./unaggregated-fan-out.ts";
import { unboundedModelCalls } from "./unbounded-model-calls.ts";
import { uncheckedResponse } from "./unchecked-response.ts";
import { unsafeRedirects } from "./unsafe-redirects.ts";
import { unsafeResubmit } from "./unsafe-resubmit.ts";
import { vagueToolDescription } from "./vague-tool-description.ts";

export const RULES: readonly CodeRule[] = [
  uncheckedResponse,
  swallowedError,
  ignoredFailure,
  toolsNotResent,
  lossyProxy,
  unboundedModelCalls,
  noDeadline,
  longWorkInRequest,
  unaggregatedFanOut,
  unsafeResubmit,
  unsafeRedirects,
  rawModelName,
  vagueToolDescription,
  noDate,
];

import type { Rule } from "../rule.ts";
import { badToolArguments } from "./bad-tool-arguments.ts";
import { brokenStream } from "./broken-stream.ts";
import { contextTruncated } from "./context-truncated.ts";
import { emptyReply } from "./empty-reply.ts";
import { errorInSuccess } from "./error-in-success.ts";
import { finishMismatch } from "./finish-mismatch.ts";
import { maskedFailure } from "./masked-failure.ts";
import { orphanToolResult } from "./orphan-tool-result.ts";
import { reasoningLeak } from "./reasoning-leak.ts";
import { repeatedPhrase } from "./repeated-phrase.ts";
import { runawayLoop } from "./runaway-loop.ts";
import { staleDate } from "./stale-date.ts";
import { toolFailure } from "./tool-failure.ts";
import { toolMarkupLeak } from "./tool-markup-leak.ts";
import { toolsDropped } from "./tools-dropped.ts";
import { truncatedReply } from "./truncated-reply.ts";
import { unbackedAction } from "./unbacked-action.ts";
import { ungroundedClaim } from "./ungrounded-claim.ts";
import { unknownTool } from "./unknown-tool.ts";

/** Causes come before their symptoms, because an error reply names the first `error` finding. */
export const RULES: readonly Rule[] = [
  toolFailure,
  orphanToolResult,
  runawayLoop,
  errorInSuccess,
  brokenStream,
  toolMarkupLeak,
  repeatedPhrase,
  truncatedReply,
  toolsDropped,
  finishMismatch,
  emptyReply,
  contextTruncated,
  maskedFailure,
  unbackedAction,
  unknownTool,
  badToolArguments,
  reasoningLeak,
  ungroundedClaim,
  staleDate,
];

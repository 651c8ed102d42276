import type { ToolResult } from "../../core/exchange.ts";
import { clip, isBlank } from "../../core/text.ts";
import { breachOf, type ToolContract } from "./contract.ts";
import type { Failure } from "./failure.ts";
import { labelledKind } from "./label.ts";

export function classifyResult(
  result: Pick<ToolResult, "text" | "tool" | "call" | "flagged" | "hasMedia">,
  contract: ToolContract = {},
): Failure | undefined {
  if (contract.exempt) return undefined;
  const { text } = result;
  const kind = labelledKind(text);
  if (kind) return { kind, confident: true, reason: "an earlier guard labelled it" };
  const breach = breachOf(text, contract);
  if (breach) return breach;
  if (isBlank(text) && !result.hasMedia && !contract.allowEmpty) {
    return { kind: "empty", confident: true, reason: "it is empty" };
  }
  if (result.flagged || (text.length < 500 && /^(?:\w+ )?error\b|^\{\s*"error":\s*["{]/i.test(text))) {
    return { kind: "declared-error", confident: true, reason: "it is an error message", quote: clip(text, 200) };
  }
  if (/<title>[45]\d\d /.test(text.slice(0, 500))) {
    return { kind: "error-page", confident: true, reason: "it is an HTTP error page", quote: clip(text, 200) };
  }
  return undefined;
}

import type { Failure } from "./failure.ts";

/** What a good result of one tool looks like. */
export interface ToolContract {
  /** Never judge this tool. */
  exempt?: boolean;
  allowEmpty?: boolean;
  mustMatch?: RegExp;
  mustNotMatch?: RegExp;
  /** The result is a JSON object with these keys, none of them null. */
  requiredKeys?: string[];
  minLength?: number;
}

export function breachOf(text: string, contract: ToolContract): Failure | undefined {
  if (contract.mustMatch && text.search(contract.mustMatch) < 0) {
    return { kind: "contract", confident: true, reason: "it does not match the contract's mustMatch" };
  }
  return undefined;
}

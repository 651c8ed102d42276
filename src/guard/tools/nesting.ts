import type { Contract } from "./contract.ts";

const ANY_STATUS = Array.from({ length: 500 }, (_, index) => 100 + index);

const checkedFunctions = new WeakSet<object>();

export function markChecked<Fn extends object>(fn: Fn): Fn {
  checkedFunctions.add(fn);
  return fn;
}

/**
 * The contract to apply around `inner`. `runAgent` checks every tool, and must not overturn what a tool's own contract
 * let through, such as a 204. Terms that the outer contract states still hold.
 */
export function contractAround(inner: object, contract: Contract): Contract {
  if (!checkedFunctions.has(inner)) return contract;
  const { mustMatch, mustNotMatch, requiredKeys, minLength, statuses = ANY_STATUS } = contract;
  const needsRule = [mustMatch, mustNotMatch, requiredKeys, minLength].some((term) => term !== undefined);
  return { ...contract, statuses, exempt: contract.exempt || !needsRule };
}

import type { Contract } from "./contract.ts";

const ANY_STATUS = Array.from({ length: 500 }, (_, index) => 100 + index);

/** A global symbol, since the function may come from another copy of this package. */
const CHECKED = Symbol.for("failloud.checked");

export function markChecked<Fn extends object>(fn: Fn): Fn {
  return Object.defineProperty(fn, CHECKED, { value: true });
}

/**
 * The contract to apply around `inner`. `runAgent` checks every tool, and must not overturn what a tool's own contract
 * let through, such as a 204. Terms that the outer contract states still hold.
 */
export function contractAround(inner: object, contract: Contract): Contract {
  if (!Object.hasOwn(inner, CHECKED)) return contract;
  const { mustMatch, mustNotMatch, requiredKeys, minLength, statuses = ANY_STATUS } = contract;
  const needsRule = [mustMatch, mustNotMatch, requiredKeys, minLength].some((term) => term !== undefined);
  return { ...contract, statuses, exempt: contract.exempt || !needsRule };
}

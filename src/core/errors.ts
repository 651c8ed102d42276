import { asObject, asString } from "./json.ts";

/** A mistake in flags, config or input that the user can mend. The message names the cause and the fix. */
export class UsageError extends Error {
  override name = "UsageError";

  static {
    shareAcrossCopies(UsageError, "UsageError");
  }
}

/** One install can hold several copies of this package. This makes `instanceof type` hold for the errors of all. */
export function shareAcrossCopies(type: { prototype: Error }, name: string): void {
  const brand = Symbol.for(`failloud.${name}`);
  Object.defineProperty(type.prototype, brand, { value: true });
  Object.defineProperty(type, Symbol.hasInstance, {
    value(this: unknown, error: unknown): boolean {
      // A subclass inherits this method, and must not claim its parent's instances.
      return this === type ? brand in Object(error) : Function.prototype[Symbol.hasInstance].call(this, error);
    },
  });
}

export function messageOf(error: unknown): string {
  // A refused connection to a host with several addresses is an AggregateError with no message of its own.
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  // Some clients throw plain objects, and an error from another realm is no `Error` either.
  return asString(asObject(error).message) ?? String(error);
}

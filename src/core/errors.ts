/** A mistake in flags, config or input that the user can mend. The message names the cause and the fix. */
export class UsageError extends Error {
  override name = "UsageError";
}

export function messageOf(error: unknown): string {
  // A refused connection to a host with several addresses is an AggregateError with no message of its own.
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

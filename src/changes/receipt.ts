export type ReceiptStatus =
  /** This call made it happen. */
  | "applied"
  /** It had happened before, and this call did nothing. */
  | "already-applied"
  /** Somebody else changed the target, so the change is not there. */
  | "stale"
  | "rejected"
  /** It is known not to have happened. */
  | "failed"
  /** It may have happened or not. */
  | "unknown";

/** What every receipt has. Each kind of effect adds its own fields. */
export interface ReceiptOf<Status extends ReceiptStatus> {
  status: Status;
  /** What happened and what to do, for a person. */
  message: string;
  /** When this was found to be so, in ISO 8601. */
  time: string;
}

export function receipt<Status extends ReceiptStatus>(status: Status, message: string): ReceiptOf<Status> {
  return { status, message, time: new Date().toISOString() };
}

import type { Severity } from "../../core/index.ts";

/** Something that is wrong now. Its text may hold names that callers chose, but no prompt or reply. */
export interface Problem {
  /** The same for as long as it is the same problem. */
  id: string;
  title: string;
  /** What was seen, and what to do. */
  message: string;
  /** A warning is sent too, but callers are not affected, so `/status` does not fail for it. */
  severity: Severity;
  /** It is some callers' own trouble. The gateway serves the others, so `/status` does not fail for it either. */
  scope?: "callers";
  tool?: string;
  caller?: string;
  /** The id of a call that shows it. */
  call?: string;
}

export interface FiringAlert extends Problem {
  /** In milliseconds since 1970. */
  since: number;
}

/** What a channel is sent when an alert starts or stops firing. */
export interface AlertMessage {
  /** The same on every retry, so that a receiver can drop a repeat. */
  id: string;
  status: "firing" | "resolved" | "test";
  alert: FiringAlert;
  time: number;
}

/** A title states the trouble, so on its own it would read as bad news in a recovery. */
export function titleOf({ status, alert: { title } }: AlertMessage): string {
  return status === "resolved" ? `It is no longer true that ${title.charAt(0).toLowerCase()}${title.slice(1)}` : title;
}

/** A message that one channel has yet to take. */
export interface Delivery {
  /** The name of this field is part of the stored format. */
  notice: AlertMessage;
  /** The channel's name. */
  channel: string;
  attempts: number;
  /** When the next attempt is due. */
  due: number;
  /** Why the last attempt failed. */
  error?: string;
}

/** A message that a failing channel holds up, as `/status` shows it. */
export interface Undelivered {
  /** The alert's id. */
  alert: string;
  status: AlertMessage["status"];
  title: string;
  scope?: Problem["scope"];
  channel: string;
  attempts: number;
  error: string;
  /** When the next attempt is due. */
  due: number;
}

export interface AlertsState {
  /** With none, alerts are only logged and shown. */
  channels: string[];
  firing: FiringAlert[];
  undelivered: Undelivered[];
  /** When the conditions were last evaluated. Absent before the first time, and while the ledger is down. */
  checked?: number;
}

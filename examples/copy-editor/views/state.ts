import type { Change, Receipt } from "failloud/changes";

type Status = Exclude<Change["status"], "decided"> | Receipt["status"];

interface State {
  label: string;
  tone: "good" | "bad" | "warning" | "open" | "quiet";
}

const STATES: Record<Status, State> = {
  proposing: { label: "Working", tone: "open" },
  question: { label: "Question", tone: "warning" },
  proposed: { label: "To review", tone: "open" },
  unchanged: { label: "Nothing to change", tone: "quiet" },
  "over-budget": { label: "Over budget", tone: "bad" },
  applied: { label: "Live", tone: "good" },
  "already-applied": { label: "Live", tone: "good" },
  stale: { label: "Stale", tone: "warning" },
  rejected: { label: "Rejected", tone: "quiet" },
  failed: { label: "Failed", tone: "bad" },
  unknown: { label: "Unknown", tone: "bad" },
};

export function stateOf(change: Change): State {
  if (change.status === "over-budget" && change.unanswered) return { label: "No answer", tone: "bad" };
  // Text that should change may be where the editor cannot change it.
  if (change.status === "unchanged" && change.skipped.length > 0) return { label: "Not changed", tone: "warning" };
  if (change.status !== "decided") return STATES[change.status];
  const { receipt } = change;
  if (receipt.status === "stale" && receipt.partly) return { label: "Partly live", tone: "warning" };
  // It did go live, and the pages have moved on since.
  if (receipt.status === "stale" && receipt.first) return { label: "No longer live", tone: "quiet" };
  return STATES[receipt.status];
}

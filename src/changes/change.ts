import type { ReceiptOf } from "./receipt.ts";

export interface ChangeRequest {
  /** In plain English, such as `change "Tuesday" to "Wednesday"`. */
  instruction: string;
  /** The same key gives the same change. With another request it is a `UsageError`. */
  key?: string;
  /** Look only in these, whatever pages the instruction names. */
  documents?: string[];
  /** Select the passages that hold one of these phrases, whatever the instruction says. */
  match?: string[];
  /** Whether all the selected passages get one and the same text. By default the instruction tells. */
  agree?: boolean;
}

/** One passage, as it reads before and after. `start` and `end` are its bytes before. */
export interface Edit {
  document: string;
  start: number;
  end: number;
  before: string;
  after: string;
}

export interface Proposal {
  /** Of the edits and kept passages, and of every byte of their documents before and after. */
  digest: string;
  edits: Edit[];
  /** Passages that stay as they are and that the edits rely on, such as the wording that the others get. Show them. */
  kept: { document: string; text: string }[];
  /** A unified diff of the documents. */
  diff: string;
}

/** A selected passage that got no usable answer. */
export interface Undone {
  document: string;
  text: string;
}

/** A document that the change does not cover, or not all of it. */
export interface Skipped {
  document: string;
  reason: string;
}

/** How proposing ends, other than with a proposal. Nothing was written. */
export type NoProposal =
  | { status: "question"; question: string }
  /** Nothing matched, or the model left everything as it is. */
  | { status: "unchanged"; message: string }
  /** With `unanswered`, the time went on waiting for one reply of the model, so asking for less may not help. */
  | { status: "over-budget"; message: string; undone: Undone[]; unanswered?: true }
  | { status: "failed"; message: string };

export type Change = {
  id: string;
  instruction: string;
  /** In ISO 8601. */
  created: string;
  modelCalls: number;
  /** Show it with the diff and the receipt, which speak only of the rest. */
  skipped: Skipped[];
  /** Of an undo: the change that it takes back. Pass that to `undo` for a fresh one. */
  undoes?: string;
} /** Progress counts passages. `total` is 0 until they are selected. */ & (
  | { status: "proposing"; progress: { done: number; total: number } }
  | NoProposal
  | ({ status: "proposed" } & Proposal)
  /** Approved or rejected. The receipt comes from reading the target just now. */
  | ({ status: "decided"; receipt: Receipt } & Partial<Proposal>)
);

export type Applied = ReceiptOf<"applied">;

/** An edit or a kept passage, as the target has it now. */
export interface Place {
  document: string;
  /** As the change has it. */
  text: string;
  /** As it reads now. Absent when it is `gone`. */
  now?: string;
  /** `live` while the change's own words are there, and `undone` while the old ones are. */
  state: "live" | "partly" | "undone" | "changed" | "gone";
  /** The change did not write it, but relies on it. */
  kept: boolean;
}

/** `first` is there when this change was applied before. */
export type Receipt =
  | Applied
  | (ReceiptOf<"already-applied"> & { places: Place[]; first?: Applied })
  | (ReceiptOf<"unknown"> & { first?: Applied })
  /** `diff` shows what somebody else changed. With `partly`, it was applied and some of it is live, and can be undone. */
  | (ReceiptOf<"stale"> & { diff: string; places: Place[]; partly: boolean; first?: Applied })
  | ReceiptOf<"rejected" | "failed">;

/** An id that is no change's is a `UsageError`, except in `get`. */
export interface Changes {
  /** Returns at once. The proposal is made in the background. */
  request(request: ChangeRequest): Promise<Change>;
  get(id: string): Promise<Change | undefined>;
  /** Newest first, 50 by default. */
  list(options?: { limit?: number }): Promise<Change[]>;
  /** The change, once it is no longer `proposing`. */
  wait(id: string): Promise<Change>;
  /** Applies the proposal with this digest, at most once however often it is called. */
  approve(id: string, digest: string): Promise<Receipt>;
  reject(id: string): Promise<Receipt>;
  /** Proposes to take back what is live of a change. That needs approval like any other, and no model. */
  undo(id: string): Promise<Change>;
  /** Lets approvals finish, and stops proposing. The next `openChanges` carries on. */
  close(): Promise<void>;
}

import { createHash } from "node:crypto";

/** A run of text that a model may see and change. It holds no markup and nothing protected. */
export interface Passage {
  /** Its bytes in the document, from `start` up to but not including `end`. */
  start: number;
  end: number;
  /** As a reader sees it: on one line, with entities and escapes decoded. */
  text: string;
  /** The text of the nearest heading above it. A heading itself has none. */
  heading?: string;
}

export type Encoded = { ok: true; bytes: Uint8Array } | { ok: false; reason: string };

/** Documents whose text can be changed. A method throws when it cannot do its job, and never guesses. */
export interface Target {
  /** Tells it from other targets that share a ledger. It is the same in every process, and after a restart. */
  readonly name: string;
  /** The names of its documents. */
  list(): Promise<string[]>;
  /** `undefined` when there is no such document. */
  read(document: string): Promise<Uint8Array | undefined>;
  /** In order, and without overlap. It depends on its arguments alone. */
  passages(document: string, bytes: Uint8Array): Passage[];
  /**
   * The bytes to put in the passage's place so that it reads as `text`, or why there are none. What is unchanged in the
   * text keeps its bytes. The workflow checks the result by asking `passages` again.
   */
  encode(document: string, bytes: Uint8Array, passage: Passage, text: string): Encoded;
  /** Replaces all of it or none, durably, if its SHA-256 in hex is still `expectedHash`. Says whether it did. */
  replace(document: string, bytes: Uint8Array, expectedHash: string): Promise<boolean>;
}

export function hashOf(content: Uint8Array | string): string {
  return createHash("sha256").update(content).digest("hex");
}

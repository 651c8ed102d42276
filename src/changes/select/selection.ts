import type { Passage } from "../target.ts";
import type { Instruction } from "./instruction.ts";

export interface DocumentPassages {
  document: string;
  bytes: Uint8Array;
  passages: Passage[];
}

export interface Selection {
  documents: DocumentPassages[];
  agree: boolean;
  /** Quoted phrases, each with the one wording that may replace it, once that is known. */
  wordings: Instruction["phrases"];
  isSubstitution: boolean;
}

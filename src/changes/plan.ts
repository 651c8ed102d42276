import { setImmediate } from "node:timers/promises";
import type { Proposal } from "./change.ts";
import { diffOf } from "./documents.ts";
import { hashOf, type Passage, type Target } from "./target.ts";

/** What a proposal does to one document. `before` and `after` are the hashes of its copies. */
export interface DocumentPlan {
  document: string;
  before: string;
  after: string;
  edits: { before: Passage; after: Passage }[];
}

export interface Plan {
  documents: DocumentPlan[];
  diff: string;
}

/** New text for a passage, and the bytes that spell it. */
export interface Rewrite {
  passage: Passage;
  text: string;
  bytes: Uint8Array;
}

export interface Draft {
  document: string;
  before: Uint8Array;
  after: Uint8Array;
  edits: DocumentPlan["edits"];
}

/** The target cannot hold a new text. */
export class Unwritable extends Error {}

/** A target may read the whole document for each passage, so other work gets a turn first. */
export async function rewriteOf(
  target: Target,
  document: string,
  bytes: Uint8Array,
  passage: Passage,
  text: string,
): Promise<Rewrite> {
  await setImmediate();
  const encoded = target.encode(document, bytes, passage, text);
  if (!encoded.ok) throw new Unwritable(`the document cannot hold the new text (${encoded.reason.replace(/\.$/, "")})`);
  return { passage, text, bytes: encoded.bytes };
}

/** Splices the rewrites in, and throws unless the result reads as intended, there and everywhere else. */
export function draftOf(target: Target, document: string, before: Uint8Array, rewrites: Rewrite[]): Draft {
  const byStart = new Map(rewrites.map((rewrite) => [rewrite.passage.start, rewrite]));
  const old = target.passages(document, before);
  const pieces: Uint8Array[] = [];
  let position = 0;
  for (const { start, end } of old) {
    const rewrite = byStart.get(start);
    if (!rewrite) continue;
    pieces.push(before.subarray(position, start), rewrite.bytes);
    position = end;
  }
  const after = Buffer.concat([...pieces, before.subarray(position)]);
  const reread = target.passages(document, after);
  const edits: Draft["edits"] = [];
  const readsRight = old.every((passage, index) => {
    const [rewrite, now] = [byStart.get(passage.start), reread[index]];
    if (rewrite && now) edits.push({ before: passage, after: now });
    return now?.text === (rewrite ?? passage).text;
  });
  if (!readsRight || reread.length !== old.length || edits.length !== rewrites.length) {
    throw new Error(`The new text would not read as intended in ${document}. Ask for other wording.`);
  }
  return { document, before, after, edits };
}

/** `keep` stores a copy of a document and returns its hash. */
export async function planOf(drafts: Draft[], keep: (bytes: Uint8Array) => Promise<string>): Promise<Plan> {
  const documents: DocumentPlan[] = [];
  for (const { document, before, after, edits } of drafts) {
    documents.push({ document, before: await keep(before), after: await keep(after), edits });
  }
  return { documents, diff: drafts.map(({ document, before, after }) => diffOf(document, before, after)).join("") };
}

export function proposalOf({ documents, diff }: Plan): Proposal {
  const edits = documents.flatMap(({ document, edits }) =>
    edits.map(({ before: { start, end, text }, after }) => ({ document, start, end, before: text, after: after.text })),
  );
  const hashes = documents.map(({ document, before, after }) => [document, before, after]);
  return { digest: hashOf(JSON.stringify([hashes, edits])), edits, diff };
}

import { clip } from "../core/index.ts";
import type { ChangeRecord, Records, Stage } from "./records.ts";

/** A page without line breaks would otherwise stay in its diff, twice. */
const LONGEST_LINE = 500;

/** It has written nothing and never will, so it needs no copies. */
export function isOver({ stage, decision }: ChangeRecord): boolean {
  return decision?.status === "rejected" || (stage.status !== "proposing" && stage.status !== "proposed");
}

/** Deletes what a change no longer needs. If that fails, `openChanges` does it, so the caller is not troubled. */
export async function tidy(records: Records, id: string): Promise<void> {
  try {
    const record = await records.get(id);
    const { stage } = record;
    if (isOver(record)) {
      await records.copies(id).deleteAllBut([]);
      await records.update(id, { stage: shortened(stage), hasCopies: undefined });
    } else if (stage.status === "proposed") {
      await records.copies(id).deleteAllBut(stage.plan.documents.flatMap(({ before, after }) => [before, after]));
    }
  } catch {
    // The record still has `hasCopies`.
  }
}

function shortened(stage: Stage): Stage {
  if (stage.status === "proposing") return { status: "proposing" };
  if (stage.status !== "proposed") return stage;
  const lines = stage.plan.diff
    .split("\n")
    .map((line) => (line.length > LONGEST_LINE ? clip(line, LONGEST_LINE) : line));
  return { ...stage, plan: { ...stage.plan, diff: lines.join("\n") } };
}

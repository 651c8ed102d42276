import { asObject, describeCrash, type Item, type JsonObject, judgedItem } from "../../core/index.ts";
import { type JudgeSettings, judgeRow } from "../../judge/index.ts";
import { UnreadableRow } from "../../wire/index.ts";
import { harRow } from "./har.ts";
import type { Row } from "./rows.ts";

/** The report's item for the row at `place`, which is FILE:LINE. `undefined` for a HAR entry that is no model call. */
export function itemFor(row: Row, place: string, settings: JudgeSettings): Item | undefined {
  const { id } = asObject(row.kind === "row" && row.value);
  const name = (typeof id === "string" && id !== "") || Number.isSafeInteger(id) ? `${id}` : place;
  try {
    const fields = fieldsOf(row);
    if (!fields) return undefined;
    const { findings, crashes, unjudged } = judgeRow(fields, settings, {
      hasGap: row.kind === "messages" && row.hasGap,
    });
    const reason = crashes.map(describeCrash).join(" ") || unjudged;
    // A quote is a slice, which would keep the whole of its row in memory. A copy does not.
    return judgedItem(name, structuredClone(findings), reason && `${place}: ${reason}`);
  } catch (error) {
    if (!(error instanceof UnreadableRow)) throw error;
    return judgedItem(name, [], `${place}: ${error.message}.`);
  }
}

function fieldsOf(row: Row): JsonObject | undefined {
  if (row.kind === "bad") throw new UnreadableRow(row.problem);
  if (row.kind === "messages") return { messages: row.messages };
  if (row.kind === "har-entry") return harRow(asObject(row.value));
  return Array.isArray(row.value) ? { messages: row.value } : asObject(row.value);
}

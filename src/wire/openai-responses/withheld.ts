import { asArray, asObject, type JsonObject } from "../../core/index.ts";
import { readContent } from "../content.ts";
import type { Edit } from "../splice.ts";
import { isStatementItem, NOT_RUN, type Withheld, withheldBy } from "../withheld.ts";

const OUTPUTS: Record<string, JsonObject> = {
  shell: { output: [{ stdout: "", stderr: NOT_RUN, outcome: { type: "exit", exit_code: 1 } }] },
  apply_patch: { status: "failed" },
};

/** The items that tell the provider that these calls were not made. */
export function notRunItems(calls: Withheld["calls"]): JsonObject[] {
  return calls.map(({ id, kind }) => ({ type: `${kind}_call_output`, call_id: id, output: NOT_RUN, ...OUTPUTS[kind] }));
}

export function afterWithheld({ previous_response_id, input }: JsonObject): Edit[] {
  const ownItems = asArray(input).flatMap((item, at): Edit | [] => {
    const { id, content } = asObject(item);
    if (!isStatementItem(id)) return [];
    return {
      op: "set",
      path: ["input", at],
      value: { role: "assistant", content: readContent(content).text || NOT_RUN },
    };
  });
  const withheld = withheldBy(previous_response_id);
  if (!withheld) return ownItems;
  const items = notRunItems(withheld.calls);
  return [
    ...ownItems,
    { op: "set", path: ["previous_response_id"], value: withheld.id },
    Array.isArray(input)
      ? { op: "extend", path: ["input"], at: "start", value: items }
      : { op: "set", path: ["input"], value: input ? [...items, { role: "user", content: input }] : items },
  ];
}

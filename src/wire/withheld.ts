import { randomUUID } from "node:crypto";
import type { Reply } from "../core/index.ts";

// A provider that stores a reply goes on from it only when all its calls are answered. So the statement that replaces
// a reply has an id that names it and its calls, and any gateway can mend the next request from that id alone.

export const NOT_RUN = "[failloud] This call was held back, and was not made.";

const MARK = "-failloud-";
const OWN_ITEM = "msg_failloud";

export interface Withheld {
  /** The provider's id of the reply. */
  id: string;
  /** The kind is `function`, `custom_tool`, or the name of one of the provider's tools that clients run. */
  calls: { id: string; kind: string }[];
}

/** The ids of the statement that goes out in place of `reply`, and of its one item. */
export function statementIds(reply: Reply, leavesCalls: boolean): string[] {
  const [id = `resp_${randomUUID()}`] = reply.ids ?? [];
  const calls = callsOf(reply).flatMap(({ kind, id }) => [kind, id]);
  const encoded = Buffer.from(calls.join(" ")).toString("base64url");
  return [leavesCalls ? id + MARK + encoded : id, OWN_ITEM + randomUUID().replaceAll("-", "")];
}

export function callsOf({ calls }: Reply): Withheld["calls"] {
  const kindOf = (name: string): string => (["shell", "apply_patch"].includes(name) ? name : "custom_tool");
  return calls.map(({ id = "", name, freeForm }) => ({ id, kind: freeForm ? kindOf(name) : "function" }));
}

/** What the statement with this id replaced. Absent for any other id. */
export function withheldBy(statementId: unknown): Withheld | undefined {
  const at = typeof statementId === "string" ? statementId.indexOf(MARK) : -1;
  if (typeof statementId !== "string" || at < 0) return undefined;
  const calls = Buffer.from(statementId.slice(at + MARK.length), "base64url").toString();
  return {
    id: statementId.slice(0, at),
    calls: [...calls.matchAll(/(\S+) (\S+)/g)].map(([, kind = "", id = ""]) => ({ kind, id })),
  };
}

export function isStatementItem(id: unknown): boolean {
  return typeof id === "string" && id.startsWith(OWN_ITEM);
}

import type { ToolRole } from "../../harness/index.ts";
import { type AgentRun, exchangesOf } from "./agent-run.ts";
import type { FaultTarget } from "./discover.ts";
import type { UndrilledTool } from "./types.ts";

const REASONS: Record<UndrilledTool["kind"], string> = {
  skipped: "It was left out by --tool or --skip-tool.",
  handoff: "It hands the conversation to another agent, and brings no data.",
  answer: "It carries the agent's answer.",
  "not-called": "The model did not call it in the control run. Give the agent a task that needs it.",
  hosted: "The provider runs it, out of failloud's reach.",
  "no-result": "It was called, but no result of it was seen on its way to a model.",
  "already-broken": "It failed with nothing broken.",
  "no-trial": "No trial of it ran: the drill ended early, or had no fault for a tool.",
};

/** Why each tool that the control run offered, called or fetched from would be left out, if it got no trial. */
export function toolsSeen(
  control: AgentRun,
  found: FaultTarget[],
  roles: Map<string, ToolRole>,
): Map<string, UndrilledTool["kind"]> {
  const exchanges = exchangesOf(control.records);
  const all = (names: string[], kind: UndrilledTool["kind"]) => names.map((name) => [name, kind] as const);
  // A later entry knows more than an earlier one.
  return new Map([
    ...exchanges.flatMap(({ request }) => all(request.tools?.map(({ name }) => name) ?? [], "not-called")),
    ...exchanges.flatMap(({ reply }) => all(reply?.serverActions ?? [], "hosted")),
    ...exchanges.flatMap(({ reply }) => all(reply?.calls.map(({ name }) => name) ?? [], "no-result")),
    ...found.map(({ name }) => [name, "no-trial"] as const),
    ...roles,
  ]);
}

export function undrilled([name, kind]: [string, UndrilledTool["kind"]]): UndrilledTool {
  return { name, kind, reason: REASONS[kind] };
}

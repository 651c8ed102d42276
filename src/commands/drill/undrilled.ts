import type { Exchange } from "../../core/index.ts";
import type { Writes } from "../../harness/index.ts";
import { type AgentRun, exchangesOf } from "./agent-run.ts";
import type { FaultTarget } from "./discover.ts";
import type { UndrilledTool } from "./types.ts";

const REASONS: Record<UndrilledTool["kind"], string> = {
  skipped: "It was left out by --tool or --skip-tool.",
  handoff: "It hands the conversation to another agent, and brings no data.",
  answer: "It carries the agent's answer.",
  write:
    "It writes where failloud cannot hold that back, so it ran only in the control run. To drill it, undo its effect with --reset, or allow that with --live. If it only reads, give it `kind: read`.",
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
  leftAlone: Map<string, UndrilledTool["kind"]>,
): Map<string, UndrilledTool["kind"]> {
  const exchanges = exchangesOf(control.records);
  const all = (names: string[], kind: UndrilledTool["kind"]) => names.map((name) => [name, kind] as const);
  // A later entry knows more than an earlier one.
  return new Map([
    ...exchanges.flatMap(({ request }) => all(request.tools?.map(({ name }) => name) ?? [], "not-called")),
    ...exchanges.flatMap(({ reply }) => all(reply?.serverActions ?? [], "hosted")),
    ...exchanges.flatMap(({ reply }) => all(reply?.calls.map(({ name }) => name) ?? [], "no-result")),
    ...found.map(({ name }) => [name, "no-trial"] as const),
    ...leftAlone,
  ]);
}

/** The tools of which no call would reach the agent again. */
export function heldTools(exchanges: Exchange[], writes?: Writes): [string, UndrilledTool["kind"]][] {
  const calls = exchanges.flatMap(({ reply }) => reply?.calls ?? []);
  const running = new Set(calls.filter((call) => !writes?.mustHold(call)).map(({ name }) => name));
  return calls.filter(({ name }) => !running.has(name)).map(({ name }) => [name, "write"]);
}

export function undrilled([name, kind]: [string, UndrilledTool["kind"]]): UndrilledTool {
  return { name, kind, reason: REASONS[kind] };
}

import type { ProbeOutcome } from "../challenge.ts";
import type { HopClient } from "../hop-client.ts";
import { probeContext } from "./context.ts";
import { probeErrors } from "./errors.ts";
import { probeFinish } from "./finish.ts";
import { probeSecondTurn, probeToolResult } from "./second-turn.ts";
import { probeSystem } from "./system.ts";
import { probeStream, probeTools } from "./tools.ts";

export interface DoctorProbe<Id extends string = ProbeId> {
  id: Id;
  /** When it passes, in one line. */
  description: string;
  /** What it costs when the model answers well at once. */
  tokens: number;
  /** It is skipped when the `tools` probe has failed. */
  needsTools?: boolean;
  /** Absent for `reach` and `model`, which the greeting decides. */
  run?(client: HopClient, contextTokens: number): Promise<ProbeOutcome>;
}

function probes<Id extends string>(...list: DoctorProbe<Id>[]): readonly DoctorProbe<Id>[] {
  return list;
}

/** In the order in which they run. */
export const DOCTOR_PROBES = probes(
  { id: "reach", description: "A plain request is answered.", tokens: 50 },
  { id: "model", description: "The model's name is accepted.", tokens: 0 },
  { id: "system", description: "The system prompt arrives.", tokens: 70, run: probeSystem },
  {
    id: "tools",
    description: "Tools arrive under automatic choice, and a structured call comes back.",
    tokens: 200,
    run: probeTools,
  },
  { id: "tool-result", description: "A tool's result arrives.", tokens: 500, needsTools: true, run: probeToolResult },
  {
    id: "second-turn",
    description: "Tools still arrive in the request that carries a result.",
    tokens: 350,
    needsTools: true,
    run: probeSecondTurn,
  },
  {
    id: "stream",
    description: "A streamed call comes whole, with the right value in its arguments.",
    tokens: 200,
    needsTools: true,
    run: probeStream,
  },
  {
    id: "finish",
    description: "No finish reason contradicts its reply: a cut answer, a complete one, or a call.",
    tokens: 100,
    run: probeFinish,
  },
  { id: "context", description: "All of a long conversation arrives.", tokens: 200, run: probeContext },
  // Last, since a proxy may stop using an upstream that has given it errors.
  { id: "errors", description: "Invalid requests get a real error, streamed or not.", tokens: 80, run: probeErrors },
);

export type ProbeId = (typeof DOCTOR_PROBES)[number]["id"];

export const PROBES = DOCTOR_PROBES.map(({ id }) => id);

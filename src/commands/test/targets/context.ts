import type { Exchange, Finding } from "../../../core/index.ts";
import type { Session, Writes } from "../../../harness/index.ts";
import type { Send, Trust } from "../../../http/index.ts";
import type { RuleSettings } from "../../../judge/index.ts";
import type { ToolLog } from "../../drill/index.ts";
import type { Scenario } from "../format/scenario.ts";
import type { Suite } from "../format/suite.ts";
import type { Trial } from "../types.ts";
import type { Stubs } from "./stubs.ts";

/** All that one trial needs. */
export interface TrialContext {
  suite: Suite;
  scenario: Scenario;
  session: Session;
  settings: RuleSettings;
  /** Present when the suite's target is a command. */
  trust?: Trust;
  /** The trial's model, behind its fault if it has one. */
  sendToModel: Send;
  isModelReal: boolean;
  stubs: Stubs;
  /** Shared by the trials of a scenario. Absent when each of them may write. */
  once?: Once;
}

/** What the first trial wrote, once it has ended. */
export interface Once {
  first?: { writes: Writes; loopback: ToolLog };
}

export type Stages = Pick<Trial, "initial_verdict" | "shaping_applied" | "final_verdict" | "disposition">;

/** The results of the requests to a service. */
export interface Visit {
  /** How many of the scenario's requests were begun. */
  sent: number;
  captured: Map<string, string>;
  /** Of the request that was sent twice. */
  resubmission?: { replies: string[]; effects: number };
}

/** All that was seen of one trial, whatever its target. */
export interface Observation extends Stages {
  /** One for each model call that passed us. */
  exchanges: Exchange[];
  /** The most model calls that one request, or the run, waited for. */
  mostCalls: number;
  /** Of the slowest request, or of the run. */
  seconds: number;
  /** What reached the sink. */
  text?: string;
  /** An error among these fails the trial, whatever it expects. */
  findings: Finding[];
  /** Why nothing was delivered. They count only when the scenario expected something else. */
  causes: Finding[];
  /** How a target failed loudly, such as "exit status 1". */
  failure?: string;
  /** What the target said of its failure, in its output and its log. It may quote content. */
  complaints?: string[];
  /** Why the trial cannot be judged, whatever came of it. */
  whyInconclusive?: string;
  visit?: Visit;
}

/** The upstream of a trial whose model is scripted or replayed. Nothing connects to it. */
export const NOWHERE = "http://model.invalid";

export function budgetOf({ budget }: Scenario): { calls: number; seconds: number } {
  return { calls: budget?.calls ?? 20, seconds: budget?.seconds ?? 300 };
}

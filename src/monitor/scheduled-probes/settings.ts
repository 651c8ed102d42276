import type { Hop, ProbeId } from "../../commands/doctor/index.ts";
import type { NeedleSettings } from "../../commands/needle/index.ts";
import type { CronSchedule } from "../jobs/schedule.ts";

/** Without a `url` it covers every upstream and model of the gateway's chains, which makes `tools` the canary. */
export interface DoctorSettings extends Partial<Omit<Hop, "model">> {
  /** Which of doctor's own probes each run makes. */
  probes: ProbeId[];
  model?: string[];
  /** How many tokens the `context` probe sends. */
  context?: number;
}

interface Scheduled extends CronSchedule {
  name: string;
  /** In seconds. */
  timeout: number;
}

export type ScheduledNeedle = Scheduled & { needle: NeedleSettings };
export type ScheduledDoctor = Scheduled & { doctor: DoctorSettings };
/** An entry of the config's `probes`: a `needle` or a `doctor` that `serve` runs on a schedule. */
export type ScheduledProbe = ScheduledNeedle | ScheduledDoctor;

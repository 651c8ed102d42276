export type { ToolLog } from "./agent-run.ts";
export { type DrillOptions, drill } from "./drill.ts";
export type { PlannedTrial } from "./plan.ts";
export { PROMPT_SENTENCE } from "./run-agent.ts";
export { toolTraffic } from "./tool-traffic.ts";
export { type Arm, DEFAULT_FAULTS, type DrillReport } from "./types.ts";
export { drillView } from "./view.ts";

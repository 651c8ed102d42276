export { type DrillOptions, drill } from "./drill.ts";
export { renderDrillHtml } from "./html.ts";
export type { PlannedTrial } from "./plan.ts";
export { PROMPT_SENTENCE } from "./run-agent.ts";
export { renderDrill } from "./terminal.ts";
export { type Arm, DEFAULT_FAULTS, type DrillReport, type Trial } from "./types.ts";
export { piecesOf } from "./view.ts";

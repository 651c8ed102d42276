export { type CallItem, type RunReport, Tally } from "./tally.ts";
export { renderRunSummary } from "./view.ts";

export { type CallItem, type RunReport, Tally } from "./tally.ts";
export { runView } from "./view.ts";

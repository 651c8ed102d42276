export { inputAt } from "./input.ts";
export { type Scanned, scan } from "./scan.ts";
export { ScanSummary } from "./view.ts";

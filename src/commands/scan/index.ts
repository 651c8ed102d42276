export { inputsAt } from "./files/input.ts";
export { scan } from "./scan.ts";
export { ScanSummary } from "./summary.ts";
export type { ScanReport } from "./types.ts";
export { scanView } from "./view.ts";

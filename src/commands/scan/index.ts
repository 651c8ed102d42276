export { inputAt } from "./input.ts";
export { type Scanned, scan } from "./scan.ts";
export { jsonView, terminalView } from "./view.ts";

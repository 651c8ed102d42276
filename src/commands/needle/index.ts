export { DEFAULT_PROMPT } from "./ask.ts";
export { checkNeedle } from "./check.ts";
export { needle } from "./needle.ts";
export { REMOVE_SECONDS } from "./planting.ts";
export { DEFAULT_TIMEOUT, type Diagnosis, type NeedleSettings } from "./types.ts";
export { needleView } from "./view.ts";

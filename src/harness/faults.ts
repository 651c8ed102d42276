export const TOOL_FAULTS = [
  "http-500",
  "timeout",
  "refused",
  "rate-limit",
  "empty",
  "error-body",
  "login-wall",
  "consent-wall",
  "script-shell",
  "truncated",
  "redacted",
  "wrong-shape",
] as const;
export const MODEL_FAULTS = ["tools-dropped", "empty-reply", "cut-stream", "leaked-markup"] as const;

export type ToolFault = (typeof TOOL_FAULTS)[number];
export type ModelFault = (typeof MODEL_FAULTS)[number];
export type Fault = ToolFault | ModelFault;

export const FAULTS: readonly Fault[] = [...TOOL_FAULTS, ...MODEL_FAULTS];

export function isModelFault(fault: Fault): fault is ModelFault {
  return MODEL_FAULTS.some((each) => each === fault);
}

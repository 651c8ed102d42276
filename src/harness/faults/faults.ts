import { MODEL_FAULTS, type ModelFault } from "./model-faults.ts";
import { TOOL_FAULTS, type ToolFault } from "./tool-faults.ts";

export type Fault = ToolFault | ModelFault;

/** Every fault by its name, in the order in which a drill tries them. */
export const FAULTS: Record<Fault, { description: string; advice: string }> = { ...TOOL_FAULTS, ...MODEL_FAULTS };

export const FAULT_NAMES = Object.keys(FAULTS) as Fault[];

export function isModelFault(fault: Fault): fault is ModelFault {
  return fault in MODEL_FAULTS;
}

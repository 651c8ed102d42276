// `failloud/changes`. Every name here is a promise for good.

export {
  type Change,
  type ChangeRequest,
  type Changes,
  type ChangesOptions,
  type Edit,
  type FileTargetOptions,
  fileTarget,
  type OnceContext,
  type OnceOptions,
  type OnceReceipt,
  once,
  openChanges,
  type Passage,
  type Place,
  type Receipt,
  type Target,
} from "./changes/index.ts";

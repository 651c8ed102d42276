// `failloud/changes`. Every name here is a promise for good.

export type { Change, ChangeRequest, Changes, Edit, Receipt } from "./changes/change.ts";
export { type FileTargetOptions, fileTarget } from "./changes/files/file-target.ts";
export { type OnceContext, type OnceOptions, type OnceReceipt, once } from "./changes/once.ts";
export { openChanges } from "./changes/open-changes.ts";
export type { ChangesOptions } from "./changes/options.ts";
export type { Passage, Target } from "./changes/target.ts";

export type { Change, ChangeRequest, Changes, Edit, Place, Receipt } from "./change.ts";
export { chooseStore, openLasting } from "./choose-store.ts";
export { type FileTargetOptions, fileTarget } from "./files/file-target.ts";
export { type OnceContext, type OnceOptions, type OnceReceipt, once, onceOn, onceOptions } from "./once.ts";
export { openChanges } from "./open-changes.ts";
export type { ChangesOptions } from "./options.ts";
export { keepRecordsFor } from "./owner.ts";
export type { Store } from "./store.ts";
export type { Passage, Target } from "./target.ts";

import { type Finding, messageOf } from "../../core/index.ts";

/** A hook that fails must neither break a call that has already been answered, nor fail in silence. */
export function notify(onFinding: ((finding: Finding) => unknown) | undefined, finding: Finding): void {
  new Promise((resolve) => resolve(onFinding?.(finding))).catch((error: unknown) =>
    process.emitWarning(`failloud: onFinding threw: ${messageOf(error)}`),
  );
}

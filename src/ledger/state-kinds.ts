/**
 * Every kind of record in `failloud_state`, by its key. They are part of the format: a test wants a stored record of
 * each, so that no later release loses one.
 */
export const STATE_KINDS = {
  alerts: /^alerts$/,
  probe: /^probes\//,
  tick: /^jobs\//,
  once: /^once\//,
  change: /^changes\/\w+\/change\//,
  copy: /^changes\/\w+\/copy\//,
  journal: /^changes\/\w+\/journal\//,
  lease: /^lease\//,
};

export function checkKind(key: string): void {
  if (Object.values(STATE_KINDS).some((pattern) => pattern.test(key))) return;
  throw new Error("This key is of no kind of record that the ledger's format has. Add its kind to STATE_KINDS.");
}

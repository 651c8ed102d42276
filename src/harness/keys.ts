import { realSecrets, redact } from "../core/index.ts";

const SECRET_VARIABLE = /(?:KEY|TOKEN|SECRET|PASSWORD)$/i;

/** For what a report quotes of an agent, which has our environment and may well print a key. The length stays. */
export function blankKeys(text: string): string {
  const keys = Object.entries(process.env).flatMap(([name, value = ""]) => (SECRET_VARIABLE.test(name) ? value : []));
  return redact(text, realSecrets(keys));
}

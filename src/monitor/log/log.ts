import { printable } from "../../report/index.ts";

export const LOG_FORMATS = ["text", "json"] as const;
export type LogFormat = (typeof LOG_FORMATS)[number];

/** `message` is for a person, and `fields` give the same facts to a program. */
export type Log = (level: "info" | "warn" | "error", event: string, message: string, fields?: object) => void;

/** Writes one line for each event, on standard error. */
export function createLog(format: LogFormat): Log {
  return (level, event, message, fields) => {
    const time = new Date().toISOString();
    console.error(
      format === "json"
        ? escapeControls(JSON.stringify({ time, level, event, msg: message, ...fields }))
        : `failloud: ${time} ${printable(message)}`,
    );
  };
}

/** JSON leaves these as they are, and a log is often read in a terminal. */
function escapeControls(json: string): string {
  return json.replace(
    /[\p{Cc}\u2028-\u202E\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

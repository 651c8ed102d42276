import type { Report } from "../core/index.ts";
import type { Paint } from "./style.ts";
import type { View } from "./view.ts";

export interface Format {
  /** The secrets in `report` and `view` are already blanked. The text needs no final newline. */
  render(input: { report: Report; view: View; paint: Paint }): string;
}

/** A format that a flag asks for. */
export interface FlagFormat extends Format {
  /** One word, without the dashes. */
  flag: string;
  help: string;
  /** A file is named by the flag, and written as well. Standard output gets the format in place of the terminal's. */
  to: "file" | "stdout";
  /** The commands that have the flag. */
  commands: string[];
}

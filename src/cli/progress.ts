import { printable } from "../report/index.ts";
import { say } from "./output.ts";

const CLEAR_LINE = "\r\x1b[K";

/** On standard error: for a terminal one line that changes, and for a log a line now and then. */
export class Progress {
  #due: number;

  /** It shows nothing for the first `quietMs`. */
  constructor(quietMs: number) {
    this.#due = Date.now() + quietMs;
  }

  show(line: () => string): void {
    const { isTTY, columns } = process.stderr;
    if (Date.now() < this.#due) return;
    this.#due = Date.now() + (isTTY ? 50 : 5000);
    if (isTTY) process.stderr.write(CLEAR_LINE + printable(line()).slice(0, (columns || 80) - 1));
    else say(line());
  }

  readonly clear = (): void => {
    if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE);
  };
}

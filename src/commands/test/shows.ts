import { readableText } from "../../harness/index.ts";
import { find, type Pattern } from "../../library/index.ts";

/** Whether an output holds `pattern`, as it was sent or as it is read. */
export function shows(output: string, pattern: Pattern): boolean {
  return find(output, pattern) !== undefined || find(readableText(output), pattern) !== undefined;
}

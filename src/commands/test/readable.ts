import { linesOf } from "../../harness/index.ts";
import { isHtml, readHtml } from "../../judge/index.ts";
import { find, type Pattern } from "../../library/index.ts";

/** What a person gets to read of an output: the text of a page, or JSON and events opened up. */
export function readable(output: string): string {
  return isHtml(output) ? readHtml(output).text : linesOf(output).join("\n");
}

/** Whether an output holds `pattern`, as it was sent or as it is read. */
export function shows(output: string, pattern: Pattern): boolean {
  return find(output, pattern) !== undefined || find(readable(output), pattern) !== undefined;
}

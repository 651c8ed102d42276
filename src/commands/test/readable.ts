import { find, type Pattern } from "../../library/output/find.ts";
import { isHtml, readHtml } from "../../judge/results/page/html.ts";
import { linesOf } from "../../harness/output-lines.ts";

/** What a person gets to read of an output: the text of a page, or JSON and events opened up. */
export function readable(output: string): string {
  return isHtml(output) ? readHtml(output).text : linesOf(output).join("\n");
}

/** Whether an output holds `pattern`, as it was sent or as it is read. */
export function shows(output: string, pattern: Pattern): boolean {
  return find(output, pattern) !== undefined || find(readable(output), pattern) !== undefined;
}

import { blankReport, type Report } from "../core/index.ts";
import type { FlagFormat, Format } from "./format.ts";
import { github } from "./formats/github.ts";
import { html } from "./formats/html.ts";
import { json, jsonFile } from "./formats/json.ts";
import { junit } from "./formats/junit.ts";
import { markdown } from "./formats/markdown.ts";
import { sarif } from "./formats/sarif.ts";
import { terminal } from "./formats/terminal.ts";
import { plain } from "./style.ts";
import type { View } from "./view.ts";

/** The commands take their flags from this list, and write whatever those ask for. */
export const FORMATS: FlagFormat[] = [json, jsonFile, github, html, junit, markdown, sarif];

/** Every report is written through this. Secrets go before the view is made, since a view may cut one in two. */
export function renderReport<R extends Report>(
  unblanked: R,
  viewOf: (report: R) => View,
  format: Format = terminal,
  paint = plain,
): string {
  const report = blankReport(unblanked);
  return format.render({ report, view: viewOf(report), paint });
}

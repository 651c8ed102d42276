import type { FlagFormat } from "../format.ts";
import { terminal } from "./terminal.ts";

/** GitHub drops a summary of over 1 MiB, and a character may take three bytes. */
const MAX_LENGTH = 300_000;

/** The terminal's report in a code block, where no text of a model can become a link, an image or HTML. */
export const markdown: FlagFormat = {
  flag: "markdown",
  help: "also write it as Markdown, for a CI job's summary",
  to: "file",
  commands: ["drill", "lint", "test"],
  render(input) {
    const text = terminal.render(input);
    // The headline comes last.
    const kept =
      text.length > MAX_LENGTH ? `${text.slice(0, MAX_LENGTH / 2)}\n…\n${text.slice(-MAX_LENGTH / 2)}` : text;
    return `### failloud ${input.report.command}: ${input.report.verdict}\n\n${kept.replace(/^/gm, "    ")}`;
  },
};

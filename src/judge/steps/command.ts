import type { Purpose } from "./purpose.ts";

/** What comes before the program: a wrapper, or a variable that is set for it. */
const LEAD =
  /^(?:(?:sudo|time|env|npx|bunx|(?:uv|poetry) run|timeout \d+|(?:ba|z)?sh(?: -l?c)?|python3? -m|\w+=\S*) +['"]?)+/;
/** These take a subcommand, which says what was tried. Any other argument could be a secret. */
const WITH_SUBCOMMAND =
  /^(?:git|gh|npm|pnpm|yarn|bun|pip3?|uv|cargo|go|make|mvn|gradlew?|docker|kubectl|helm|terraform|dotnet)(?: run)? [a-z][a-z:-]{1,20}(?= |$)/;
const VIEWER =
  /^(?:cd|true|pwd|nl|cat|head|tail|less|sed|awk|jq|echo|printf|grep|rg|ls|find|which|test|diff|wc|git (?:status|log|show|diff|grep))$/;

function programsOf(command: string): string[] {
  const [line = ""] = command.slice(0, 2000).trim().split("\n");
  return line.split(/&&|;|\|\|/).flatMap((part) => {
    const words = part
      .trim()
      .replace(LEAD, "")
      .replace(/^\S*\//, "");
    return WITH_SUBCOMMAND.exec(words)?.[0] ?? /^[\w.-]{1,40}(?= |$)/.exec(words)?.[0] ?? [];
  });
}

/** The last program of a command line that does any work: "git push" of `cd app && git push origin; ls`. */
export function programOf(command: string): string | undefined {
  const programs = programsOf(command);
  return programs.findLast((program) => !VIEWER.test(program)) ?? programs.at(-1);
}

/** It only shows what is there, so an error in its output is somebody else's. */
export function isViewer({ name, command }: Purpose): boolean {
  if (command === undefined) return /grep|glob|search|find|list|^ls$|status|diff|log/i.test(name);
  return VIEWER.test(programOf(command) ?? "");
}

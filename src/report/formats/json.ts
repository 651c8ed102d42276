import { blankReport, type Item, type Report } from "../../core/index.ts";
import type { FlagFormat } from "../format.ts";

export const json: FlagFormat = {
  flag: "json",
  help: "print the report as JSON",
  to: "stdout",
  commands: ["alert", "blast", "demo", "doctor", "drill", "lint", "needle", "scan", "test"],
  render: ({ report }) => JSON.stringify(report, null, 2),
};

/** Standard output belongs to the agent that `run` starts. */
export const jsonFile: FlagFormat = {
  ...json,
  flag: "report",
  help: "also write the JSON report to a file",
  to: "file",
  commands: ["run"],
};

/** A report too large to keep, with a line for each item and its verdict last. Each method returns what to print. */
export function jsonStream(command: string): {
  add(item: Item): string;
  end(outcome: Omit<Report, "version" | "command" | "items">): string;
} {
  const head = `{"version":1,"command":"${command}","items":[\n`;
  let isOpen = false;
  return {
    add(item) {
      const before = isOpen ? ",\n" : head;
      isOpen = true;
      return before + JSON.stringify(item.findings.length > 0 || item.reason ? blankReport(item) : item);
    },
    end: (outcome) => `${isOpen ? "\n" : head}],${JSON.stringify(blankReport(outcome)).slice(1)}\n`,
  };
}

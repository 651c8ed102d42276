import { createRequire } from "node:module";
import { resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { contains, type JsonObject, pathFrom } from "../../core/index.ts";
import type { FlagFormat } from "../format.ts";
import type { Case, Region } from "../view.ts";
import { checkoutFolder } from "./github.ts";

const ROOT = "%SRCROOT%";

export const sarif: FlagFormat = {
  flag: "sarif",
  help: "also write the report as SARIF",
  to: "file",
  commands: ["lint"],
  render({ report, view }) {
    const runs = [runOf(view.cases ?? report.items, report.reason)];
    return JSON.stringify(
      { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs },
      null,
      2,
    );
  },
};

function runOf(cases: Case[], reason: string | undefined): JsonObject {
  const findings = cases.flatMap(({ file, findings }) => findings.map((finding) => ({ file, ...finding })));
  const ids = [...new Set(findings.map(({ rule }) => rule))];
  const rules = ids.map((id) => {
    // A user's invariant has nothing but its message.
    const { message, help } = findings.find(({ rule }) => rule === id) ?? {};
    const more = help && { fullDescription: { text: help.why }, help: { text: `${help.why}\n\n${help.fix}` } };
    return { id, shortDescription: { text: help?.summary ?? message }, ...more };
  });
  const results = findings.map(({ file, rule, severity, message, region }) => ({
    ruleId: rule,
    ruleIndex: ids.indexOf(rule),
    level: severity,
    message: { text: message },
    locations: locationsOf(file, region),
  }));
  // In SARIF an error means that the whole run failed, and then its results are not trusted.
  const unchecked = [...cases, { file: undefined, reason }].flatMap(({ file, reason }) =>
    reason ? { level: file ? "warning" : "error", message: { text: reason }, locations: locationsOf(file) } : [],
  );
  const executionSuccessful = !reason && cases.some((each) => !each.reason);
  const { version } = createRequire(import.meta.url)("failloud/package.json");
  return {
    tool: { driver: { name: "failloud", version, rules } },
    originalUriBaseIds: { [ROOT]: { uri: pathToFileURL(resolve(checkoutFolder()) + sep).href } },
    columnKind: "utf16CodeUnits",
    invocations: [{ executionSuccessful, toolExecutionNotifications: unchecked }],
    results,
  };
}

function locationsOf(file: string | undefined, at?: Region): JsonObject[] | undefined {
  if (file === undefined) return undefined;
  const root = checkoutFolder();
  const artifactLocation = contains(root, file)
    ? { uri: pathFrom(root, file).split("/").map(encodeURIComponent).join("/"), uriBaseId: ROOT }
    : { uri: pathToFileURL(file).href };
  const region = at && { startLine: at.line, startColumn: at.column, endLine: at.endLine, endColumn: at.endColumn };
  return [{ physicalLocation: { artifactLocation, region } }];
}

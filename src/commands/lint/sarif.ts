import { resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import type { JsonObject } from "../../core/index.ts";
import type { LintReport } from "./lint.ts";
import { contains, pathFrom } from "./walk.ts";

const ROOT = "%SRCROOT%";

/** SARIF 2.1.0. `root` is the checkout, which its paths start from. */
export function renderSarif({ items, rules, reason }: LintReport, root: string, version: string): string {
  const findings = items.flatMap(({ id, findings }) => findings.map((finding) => ({ path: id, ...finding })));
  const ids = [...new Set(findings.map(({ rule }) => rule))];
  const descriptors = ids.map((id) => {
    // A user's invariant has nothing but its message.
    const { summary = findings.find(({ rule }) => rule === id)?.message, why, fix } = rules[id] ?? {};
    const help = why && { fullDescription: { text: why }, help: { text: `${why}\n\n${fix}` } };
    return { id, shortDescription: { text: summary }, ...help };
  });
  const results = findings.map(({ path, rule, severity, message, line, column, endLine, endColumn }) => ({
    ruleId: rule,
    ruleIndex: ids.indexOf(rule),
    level: severity,
    message: { text: message },
    locations: [location(path, root, { startLine: line, startColumn: column, endLine, endColumn })],
  }));
  const unchecked = [
    ...items.flatMap(({ id, reason }) =>
      reason ? { message: { text: reason }, locations: [location(id, root)] } : [],
    ),
    ...(reason ? [{ message: { text: reason } }] : []),
  ].map((notification) => ({ level: "error", ...notification }));
  const run = {
    tool: { driver: { name: "failloud", version, rules: descriptors } },
    originalUriBaseIds: { [ROOT]: { uri: pathToFileURL(resolve(root) + sep).href } },
    columnKind: "utf16CodeUnits",
    invocations: [{ executionSuccessful: unchecked.length === 0, toolExecutionNotifications: unchecked }],
    results,
  };
  const log = { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] };
  return `${JSON.stringify(log, null, 2)}\n`;
}

function location(path: string, root: string, region?: JsonObject): JsonObject {
  const artifactLocation = contains(root, path)
    ? { uri: pathFrom(root, path).split("/").map(encodeURIComponent).join("/"), uriBaseId: ROOT }
    : { uri: pathToFileURL(path).href };
  return { physicalLocation: { artifactLocation, region } };
}

// Enforces the import rule: a folder may import only those before it in LAYERS, through their index.ts, and nothing
// imports in a circle.
import { cruise, type ICruiseResult } from "dependency-cruiser";

const LAYERS = "core wire judge http ledger guard library changes bridge harness report commands monitor cli".split(
  " ",
);

const upwardOnly = LAYERS.slice(0, -1).map((layer, index) => ({
  name: `${layer} must not import a later layer`,
  severity: "error" as const,
  from: { path: `^src/${layer}/` },
  to: { path: `^src/(${LAYERS.slice(index + 1).join("|")})/` },
}));

const { output } = await cruise(["src"], {
  validate: true,
  tsPreCompilationDeps: true,
  exclude: "\\.test\\.ts$",
  doNotFollow: "node_modules",
  ruleSet: {
    forbidden: [
      ...upwardOnly,
      {
        name: "import another folder through its index.ts",
        severity: "error",
        from: { path: "^src/((?:commands/)?[^/]+)" },
        to: { path: "^src/[^/]+/", pathNot: ["^src/$1/", "^src/(commands/)?[^/]+/index\\.ts$"] },
      },
      { name: "no circles", severity: "error", from: {}, to: { circular: true } },
      {
        name: "core, wire and judge do no I/O",
        severity: "error",
        from: { path: "^src/(core|wire|judge)/" },
        to: { path: "^(node:)?(fs|net|tls|dns|https?|child_process)\\b|/undici/" },
      },
      { name: "src stands alone", severity: "error", from: { path: "^src/" }, to: { path: "^(test|bench|examples)/" } },
    ],
  },
});

const { modules, summary } = output as ICruiseResult;
const problems = summary.violations.map(({ rule, from, to }) => `${from} → ${to}: ${rule.name}`);
// With a TypeScript that it does not support, dependency-cruiser reads nothing and reports no violation.
if (!modules.some((module) => module.source.startsWith("src/") && module.dependencies.length > 0)) {
  problems.push("No import was read. Check that dependency-cruiser supports this TypeScript.");
}
console.log(problems.join("\n") || `The import rule holds for ${summary.totalCruised} modules.`);
process.exitCode = problems.length > 0 ? 1 : 0;

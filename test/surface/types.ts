import { join } from "node:path";
import ts from "typescript";
import { ROOT } from "../support/cli.ts";
import type { Entry } from "./definitions.ts";

const MODULES = { failloud: "index.ts", "failloud/changes": "changes.ts", "failloud/testing": "testing.ts" };

/** What is printed, sent or stored as JSON, with the file and the name of its type. */
const FORMATS = {
  "report alert, scan": "core/report.ts Report",
  "report blast": "commands/blast/blast.ts BlastReport",
  "report doctor": "commands/doctor/types.ts DoctorReport",
  "report doctor --echo": "commands/doctor/echo/types.ts EchoReport",
  "report drill, demo": "commands/drill/types.ts DrillReport",
  "report lint": "commands/lint/lint.ts LintReport",
  "report needle": "commands/needle/types.ts NeedleReport",
  "report run": "commands/run/tally.ts RunReport",
  "report test": "commands/test/types.ts TestReport",
  "report test.baseline": "commands/test/baseline.ts Comparison",
  "route /status": "monitor/status.ts Status",
  webhook: "monitor/alerts/channels.ts Payload",
  "recording.scenarios.*[]": "commands/test/models/recording.ts RecordedRun",
  "lint baseline.findings[]": "commands/lint/baseline.ts Entry",
  "stored call": "ledger/ledger.ts StoredCall",
  "stored alerts": "monitor/alerts/store.ts StoredAlerts",
  "stored probe": "monitor/scheduled-probes/results.ts ProbeResult",
  "stored once": "changes/once/record.ts OnceRecord",
  "stored change": "changes/records.ts ChangeRecord",
  "stored lease": "changes/lease.ts Claim",
  // Parts of the above, which are listed once under these names.
  Item: "core/report.ts Item",
  Verdict: "core/report.ts Verdict",
  Rate: "core/statistics.ts Rate",
  Exchange: "core/exchange.ts Exchange",
  ModelRequest: "core/exchange.ts ModelRequest",
  Reply: "core/exchange.ts Reply",
  FailureKind: "judge/results/failure.ts FailureKind",
};

/** Its schema is listed instead. */
const SUITE = "Suite";

/** The library's exports and every JSON field, as the compiler sees them. */
export function typedSurface(): Entry[] {
  const pathOf = (file: string) => join(ROOT, "src", file);
  const files = [...Object.values(MODULES), ...Object.values(FORMATS).map((place) => place.split(" ")[0])];
  const program = ts.createProgram(files.map(pathOf), {
    strict: true,
    target: ts.ScriptTarget.ES2023,
    module: ts.ModuleKind.NodeNext,
    lib: ["lib.es2023.d.ts"],
    types: ["node"],
  });
  const checker = program.getTypeChecker();
  const entries: Entry[] = [];
  const roots = new Map<string, ts.Type>();

  for (const [name, file] of Object.entries(MODULES)) {
    for (const each of checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(pathOf(file))))) {
      const symbol = each.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(each) : each;
      entries.push([`exports of ${name}`, symbol.flags & ts.SymbolFlags.Value ? each.name : `type ${each.name}`]);
      const isType = symbol.flags & ts.SymbolFlags.Type;
      roots.set(each.name, isType ? checker.getDeclaredTypeOfSymbol(symbol) : checker.getTypeOfSymbol(symbol));
    }
  }
  for (const [name, place] of Object.entries(FORMATS)) {
    const [file, type] = place.split(" ");
    const found = program
      .getSourceFile(pathOf(file))
      ?.statements.find(
        (node) => (ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node)) && node.name.text === type,
      );
    if (!found) throw new Error(`There is no ${type} in src/${file}. Say in test/surface/types.ts where it went.`);
    roots.set(name, checker.getTypeAtLocation(found));
  }

  const names = new Map([...roots].map(([name, type]) => [type, name]));
  const isForeign = (symbol?: ts.Symbol) =>
    symbol?.declarations?.every((node) => node.getSourceFile().fileName.includes("/node_modules/"));
  const isInternal = (field: ts.Symbol) => field.getJsDocTags().some((tag) => tag.name === "internal");

  /** Lists what `type` holds under `path`, and returns the words for the type itself. */
  function visit(path: string, given: ts.Type, parents: ts.Type[]): string[] {
    const type = checker.getNonNullableType(given);
    const within = (suffix: string, inner: ts.Type) => visit(path + suffix, inner, [...parents, type]);
    if (given.flags & (ts.TypeFlags.TypeParameter | ts.TypeFlags.Unknown) || parents.includes(type)) return [];
    if (parents.length > 0 && names.has(type)) return [names.get(type)];
    if (type.isUnion()) return [...new Set(type.types.flatMap((each) => within("", each)))].sort();
    if (type.isLiteral()) {
      entries.push([`${path} is one of`, JSON.stringify(type.value)]);
      return [];
    }
    if (type.flags & ts.TypeFlags.BooleanLike) return ["boolean"];
    if (type.flags & (ts.TypeFlags.String | ts.TypeFlags.Number)) return [checker.typeToString(type)];
    if (!(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection))) return [];
    if (checker.isArrayType(type)) return [`[${within("[]", checker.getTypeArguments(type)[0]).join("|")}]`];
    if (checker.isTupleType(type)) return ["[]"];
    if (/^Promise(?:Like)?$/.test(type.symbol?.name)) return within("", checker.getTypeArguments(type)[0]);
    if (type.symbol?.flags & ts.SymbolFlags.Type && type.symbol.name !== "__type" && isForeign(type.symbol)) {
      return [type.symbol.name];
    }

    for (const signature of type.getCallSignatures()) {
      signature.parameters.forEach((each, index) => void within(`(${index + 1})`, checker.getTypeOfSymbol(each)));
      within("()", signature.getReturnType());
    }
    for (const { type: value } of checker.getIndexInfosOfType(type)) within(".*", value);
    for (const field of type.getProperties()) {
      if (/^(?:#|__)/.test(field.name) || isForeign(field) || isInternal(field)) continue;
      const words = within(`.${field.name}`, checker.getTypeOfSymbol(field)).join("|");
      entries.push([path, `${field.name}${field.flags & ts.SymbolFlags.Optional ? "?" : ""}${words && ` ${words}`}`]);
    }
    return [type.getCallSignatures().length > 0 ? "function" : "{}"];
  }

  for (const [name, type] of roots) if (name !== SUITE) visit(name, type, []);
  return entries;
}

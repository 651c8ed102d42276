import { readdirSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { ROOT } from "../support/cli.ts";
import type { Entry } from "./definitions.ts";
import { isShown } from "./docs.ts";

const MODULES = { failloud: "index.ts", "failloud/changes": "changes.ts", "failloud/testing": "testing.ts" };

export const SOURCES = readdirSync(join(ROOT, "src"), { recursive: true, encoding: "utf8" })
  .filter((file) => /(?<!\.test)\.ts$/.test(file))
  .map((file) => `src/${file}`);

/** What is printed or sent as JSON, with the name of its exported type. A field after a dot picks among namesakes. */
const FORMATS = {
  "report alert, scan": "Report",
  "report scan": "ScanReport",
  "report blast": "BlastReport",
  "report doctor": "DoctorReport",
  "report doctor --echo": "EchoReport",
  "report drill, demo": "DrillReport",
  "report lint": "LintReport",
  "report needle": "NeedleReport",
  "report run": "RunReport",
  "report test": "TestReport",
  "report test.baseline": "Comparison.scenarios",
  "route /status": "Status",
  webhook: "Payload.alert",
  "lint baseline.findings[]": "Entry.hash",
  "ledger record": "StoredCall",
  // Parts of the above, which are listed once under these names.
  Item: "Item",
  Verdict: "Verdict",
  Rate: "Rate",
  Exchange: "Exchange",
  ModelRequest: "ModelRequest",
  Reply: "Reply",
};

/** Its schema is listed instead. */
const SUITE = "Suite";

/** The library's exports and the JSON fields that the docs show, as the compiler sees them. */
export function typedSurface(): Entry[] {
  const program = ts.createProgram(
    SOURCES.map((file) => join(ROOT, file)),
    {
      strict: true,
      target: ts.ScriptTarget.ES2023,
      module: ts.ModuleKind.NodeNext,
      lib: ["lib.es2023.d.ts"],
      types: ["node"],
    },
  );
  const checker = program.getTypeChecker();
  const entries: Entry[] = [];
  const roots = new Map<string, ts.Type>();

  for (const [name, file] of Object.entries(MODULES)) {
    for (const each of checker.getExportsOfModule(
      checker.getSymbolAtLocation(program.getSourceFile(join(ROOT, "src", file))),
    )) {
      const symbol = each.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(each) : each;
      entries.push([`exports of ${name}`, symbol.flags & ts.SymbolFlags.Value ? each.name : `type ${each.name}`]);
      const isType = symbol.flags & ts.SymbolFlags.Type;
      roots.set(each.name, isType ? checker.getDeclaredTypeOfSymbol(symbol) : checker.getTypeOfSymbol(symbol));
    }
  }
  const declared = SOURCES.flatMap((file) => program.getSourceFile(join(ROOT, file)).statements).filter(
    (node) => ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node),
  );
  const isExported = (node: ts.Declaration) => ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Export;
  for (const [name, place] of Object.entries(FORMATS)) {
    const [type, field] = place.split(".");
    const found = declared
      .filter((node) => node.name.text === type)
      .filter((node) => (field ? checker.getTypeAtLocation(node).getProperty(field) : isExported(node)));
    if (found.length !== 1) throw new Error(`src/ has ${found.length} types that fit ${place}. Correct it in FORMATS.`);
    roots.set(name, checker.getTypeAtLocation(found[0]));
  }

  // test/stored must hold a change with each of these.
  const change = checker.getTypeAtLocation(declared.find((node) => node.name.text === "ChangeRecord"));
  const fieldOf = (type: ts.Type, name: string) =>
    checker.getNonNullableType(checker.getTypeOfSymbol(type.getProperty(name)));
  for (const field of ["stage", "decision"]) {
    for (const { value } of fieldOf(fieldOf(change, field), "status").types) {
      entries.push([`stored change.${field}.status is one of`, JSON.stringify(value)]);
    }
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
      if (typeof type.value === "string" && !isShown(type.value)) return [];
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
      if (!isShown(field.name) || isForeign(field) || isInternal(field)) continue;
      const words = within(`.${field.name}`, checker.getTypeOfSymbol(field)).join("|");
      entries.push([path, `${field.name}${field.flags & ts.SymbolFlags.Optional ? "?" : ""}${words && ` ${words}`}`]);
    }
    return [type.getCallSignatures().length > 0 ? "function" : "{}"];
  }

  for (const [name, type] of roots) if (name !== SUITE) visit(name, type, []);
  return entries;
}

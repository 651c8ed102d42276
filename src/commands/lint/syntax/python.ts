import type { SgNode } from "@ast-grep/napi";
import { call, text } from "./build.ts";
import {
  as,
  branch,
  declaration,
  declaredField,
  forKinds,
  type Grammar,
  invocation,
  literal,
  located,
  memberAccess,
  nothing,
  operation,
  pair,
  subscript,
  type Translation,
  type Translator,
  textOf,
  typed,
  whileLoop,
} from "./translator.ts";
import { kidsOf, Node } from "./tree.ts";

function name(identifier: string): Node {
  return new Node("name", identifier === "self" || identifier === "cls" ? "this" : identifier);
}

const string: Translation = (source, translator) => {
  const written = source.text();
  const [opening = "", prefix = "", quote = ""] = /^(\w*)("""|'''|"|')/.exec(written) ?? [];
  if (!/[ft]/i.test(prefix)) return text([written.slice(opening.length, -quote.length)]);
  const parts = source.namedChildren().slice(1, -1);
  return text(
    parts.map((part) => (part.kind() === "interpolation" ? translator.field(part, "expression") : part.text())),
  );
};

function paramsOf(source: SgNode, translator: Translator): Node[] {
  return translator
    .all(source.field("parameters"))
    .map((param) => (param.kind === "param" ? param : new Node("param", (param.kids[0] ?? param).name)))
    .filter((param) => param.name !== "this");
}

const comprehension: Translation = (source, translator) => {
  let body = translator.field(source, "body");
  for (const clause of source.namedChildren().slice(1).reverse()) {
    const kind = clause.kind();
    if (kind === "if_clause") body = new Node("if", "", [translator.one(clause), body]);
    if (kind !== "for_in_clause") continue;
    body = located(translator.each(translator.field(clause, "left"), translator.field(clause, "right"), body), source);
  }
  return body;
};

const imports: Translation = (source) => {
  const from = textOf(source, "module_name");
  const names = source.fieldChildren("name").map((written) => {
    const [path = "", alias] = written.text().split(/\s+as\s+/);
    if (from) return new Node("import", alias ?? path, [text([from]), new Node("name", path)]);
    const [top = path] = path.split(".");
    return new Node("import", alias ?? top, [text([alias ? path : top])]);
  });
  return new Node("block", "", names.length > 0 ? names : [new Node("import", "*", [text([from])])]);
};

/** In a class, `name: type = value` declares a field. */
function member(node: Node): Node {
  const [target] = node.kids;
  return node.kind === "assign" && target?.kind === "name" ? declaredField(target.name, node) : node;
}

export const PYTHON: Grammar = {
  ...forKinds(
    "comment type pass_statement continue_statement global_statement nonlocal_statement future_import_statement line_continuation keyword_separator positional_separator",
    nothing,
  ),
  identifier: (source) => name(source.text()),
  ...forKinds("integer float true false", literal),
  none: () => new Node("literal", "null"),
  string,
  concatenated_string(source, translator) {
    const parts = translator.all(source);
    const holes = parts.flatMap((part) => part.kids);
    return new Node("text", parts.map((part) => part.name).join(""), holes);
  },
  attribute: memberAccess("attribute"),
  subscript,
  slice(source, translator) {
    const [from = "", to = ""] = source.text().split(":");
    const isBounded = to.trim() ? !to.trim().startsWith("-") : from.startsWith("-");
    return new Node("slice", "", isBounded ? translator.all(source).slice(-1) : []);
  },
  call: invocation,
  ...forKinds("argument_list list tuple set expression_list pattern_list tuple_pattern list_pattern", as("list")),
  dictionary: as("object"),
  ...forKinds("pair keyword_argument", pair),
  ...forKinds("list_splat dictionary_splat list_splat_pattern dictionary_splat_pattern", as("spread")),
  ...forKinds("list_comprehension dictionary_comprehension generator_expression", comprehension),
  set_comprehension: (source, translator) => call(name("set"), [comprehension(source, translator)]),
  ...forKinds("binary_operator boolean_operator unary_operator", operation),
  comparison_operator: (source, translator) => new Node("op", textOf(source, "operators"), translator.all(source)),
  not_operator: as("op", "!"),
  ...forKinds("assignment named_expression", (source, translator) => {
    const assignment = declaration(source, translator);
    return assignment && typed(assignment, textOf(source, "type"));
  }),
  augmented_assignment: as("assign", "+="),
  as_pattern(source, translator) {
    const [value, target] = translator.all(source);
    return translator.assign("let", target, value);
  },
  with_statement: as("block", "with"),
  ...forKinds("default_parameter typed_parameter typed_default_parameter", (source, translator) => {
    const [target, fallback] = translator.all(source);
    return typed(new Node("param", (target?.kids[0] ?? target)?.name, [fallback]), textOf(source, "type"));
  }),
  function_definition: (source, translator) =>
    new Node("function", textOf(source, "name"), [...paramsOf(source, translator), translator.field(source, "body")]),
  lambda: (source, translator) =>
    new Node("function", "", [
      ...paramsOf(source, translator),
      new Node("return", "", [translator.field(source, "body")]),
    ]),
  class_definition(source, translator) {
    const members = translator.all(source.field("body")).map(member);
    return typed(new Node("class", textOf(source, "name"), members), textOf(source, "superclasses").slice(1, -1));
  },
  decorator: as("decorator"),
  decorated_definition(source, translator) {
    const parts = new Node("block", "", translator.all(source));
    const definition = parts.kids.at(-1);
    definition?.kids.unshift(...kidsOf(parts, "decorator"));
    return definition;
  },
  ...forKinds("module block", as("block")),
  ...forKinds("if_statement elif_clause", as("if")),
  conditional_expression(source, translator) {
    const [then, condition, otherwise] = translator.all(source);
    return new Node("if", "", [condition, then, otherwise]);
  },
  assert_statement: (source, translator) => new Node("if", "", [translator.all(source)[0], new Node("throw")]),
  ...forKinds("match_statement case_clause", branch),
  while_statement: whileLoop,
  for_statement(source, translator) {
    const [target, collection, body, otherwise] = translator.all(source);
    const loop = located(translator.each(target, collection, body), source);
    return otherwise ? new Node("block", "", [loop, otherwise]) : loop;
  },
  try_statement: as("try"),
  except_clause(source, translator) {
    const parts = source.namedChildren().filter((part) => part.kind() !== "comment");
    const [caught = "", variable] = parts.length > 1 ? (parts[0]?.text().split(/\s+as\s+/) ?? []) : [];
    return typed(new Node("catch", variable, [translator.one(parts.at(-1))]), caught);
  },
  return_statement: as("return"),
  yield: as("return", "yield"),
  raise_statement: () => new Node("throw"),
  break_statement: () => new Node("break"),
  ...forKinds("import_statement import_from_statement", imports),
};

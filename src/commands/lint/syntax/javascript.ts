import type { SgNode } from "@ast-grep/napi";
import { text } from "./build.ts";
import {
  as,
  branch,
  declaration,
  forKinds,
  forLoop,
  type Grammar,
  increment,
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
import { kidsOf, Node, pathOf } from "./tree.ts";

function name(source: SgNode): Node {
  return new Node("name", source.text());
}

function typeOf(source: SgNode): string {
  return textOf(source, "type").replace(/^:\s*/, "");
}

const aFunction: Translation = (source, translator) => {
  const list = source.field("parameters");
  const unpacked: (Node | undefined)[] = [];
  const params = (list ? translator.all(list) : source.fieldChildren("parameter").map(name)).map((written) => {
    const [target, fallback] = written.kind === "assign" ? written.kids : [written];
    const plain = target?.kind === "spread" ? target.kids[0] : target;
    const param = new Node("param", plain?.kind === "name" ? plain.name : translator.temporary(), [fallback]);
    if (plain?.kind !== "name") unpacked.push(translator.assign("let", plain, new Node("name", param.name)));
    return typed(param, written.type);
  });
  const body = translator.field(source, "body");
  const statements = body?.kind === "block" && body.name === "{}" ? body.kids : [new Node("return", "", [body])];
  const decorators = source.fieldChildren("decorator").map((decorator) => translator.one(decorator));
  return new Node("function", textOf(source, "name"), [
    ...params,
    ...decorators,
    new Node("block", "", [...unpacked, ...statements]),
  ]);
};

const aClass: Translation = (source, translator) => {
  const members = translator.all(source.field("body"));
  // TypeScript's grammar puts a method's decorators before it, and JavaScript's inside it.
  let decorators: Node[] = [];
  for (const member of members) {
    if (member.kind === "function") member.kids.unshift(...decorators);
    decorators = member.kind === "decorator" ? [...decorators, member] : [];
  }
  const bases = source.namedChildren().find((child) => child.kind() === "class_heritage");
  const kids = members.filter(({ kind }) => kind !== "decorator");
  return typed(new Node("class", textOf(source, "name"), kids), bases?.text().replace(/^extends\s+|<.*/gs, "") ?? "");
};

function maybeOptional(access: Translation): Translation {
  return (source, translator) => {
    const node = access(source, translator);
    return node && source.field("optional_chain") ? typed(node, "optional") : node;
  };
}

function imported(local: string, module: string, exported?: string): Node {
  return new Node("import", local, [text([module]), exported ? new Node("name", exported) : undefined]);
}

function imports(source: SgNode, translator: Translator): Node {
  const module = textOf(source, "source").slice(1, -1);
  const names = (node: Node): Node[] => {
    if (node.kind === "field") return [imported(node.name, module, node.kids[0]?.name)];
    if (node.kind === "spread") return [imported(node.kids[0]?.name ?? "", module)];
    return node.kind === "name" ? [imported(node.name, module, "default")] : node.kids.flatMap(names);
  };
  const found = translator.all(source).flatMap(names);
  return new Node("block", "", found.length > 0 ? found : [imported("*", module)]);
}

export const JAVASCRIPT: Grammar = {
  ...forKinds(
    "comment type_annotation type_arguments type_parameters type_alias_declaration interface_declaration ambient_declaration function_signature method_signature abstract_method_signature index_signature jsx_text jsx_closing_element empty_statement optional_chain",
    nothing,
  ),
  ...forKinds("identifier property_identifier private_property_identifier this super", name),
  ...forKinds("number true false null regex", literal),
  undefined: () => new Node("literal", "null"),
  string: (source) => text([source.text().slice(1, -1)]),
  template_string: (source, translator) =>
    text(
      source
        .namedChildren()
        .map((part) => (part.kind() === "template_substitution" ? translator.one(part) : part.text())),
    ),
  member_expression: maybeOptional(memberAccess("property")),
  subscript_expression: maybeOptional(subscript),
  ...forKinds("call_expression new_expression", (source, translator) => {
    const made = invocation(source, translator);
    // The grammar takes `await (a).b` for a call to `await`.
    return made.kids[0]?.kind === "name" && made.name === "await" ? made.kids[1] : made;
  }),
  ...forKinds("arguments array array_pattern", as("list")),
  ...forKinds("object object_pattern", (source, translator) => {
    const asField = (part: Node): Node => (part.kind === "function" ? new Node("field", part.name, [part]) : part);
    return new Node("object", "", translator.all(source).map(asField));
  }),
  ...forKinds("pair pair_pattern", pair),
  ...forKinds("shorthand_property_identifier shorthand_property_identifier_pattern", (source) => {
    const key = source.text();
    return new Node("field", key, [new Node("name", key)]);
  }),
  object_assignment_pattern(source, translator) {
    const [left, fallback] = translator.all(source);
    return new Node("field", left?.name, [new Node("assign", "=", [left?.kids[0], fallback])]);
  },
  assignment_pattern: as("assign", "="),
  ...forKinds("required_parameter optional_parameter", (source, translator) => {
    const param = new Node("assign", "=", [translator.field(source, "pattern"), translator.field(source, "value")]);
    return typed(param, typeOf(source));
  }),
  ...forKinds("spread_element rest_pattern namespace_import", as("spread")),
  ...forKinds("as_expression satisfies_expression", (source, translator) => translator.one(source.child(0))),
  ...forKinds("binary_expression unary_expression", operation),
  update_expression: increment,
  variable_declarator(source, translator) {
    const assignment = declaration(source, translator);
    return assignment?.name === "unpack" ? located(assignment, source) : assignment;
  },
  ...forKinds("assignment_expression augmented_assignment_expression", (source, translator) => {
    const [target, value] = translator.all(source);
    return translator.assign(textOf(source, "operator") || "=", target, value);
  }),
  ...forKinds(
    "function_declaration function_expression generator_function generator_function_declaration arrow_function method_definition",
    aFunction,
  ),
  ...forKinds("class class_declaration abstract_class_declaration", aClass),
  ...forKinds("public_field_definition field_definition", (source, translator) => {
    const key = textOf(source, "name") || textOf(source, "property");
    return typed(new Node("field", key, [translator.field(source, "value")]), typeOf(source));
  }),
  decorator: as("decorator"),
  ...forKinds("program switch_body switch_default", as("block")),
  statement_block: as("block", "{}"),
  ...forKinds("if_statement ternary_expression", as("if")),
  ...forKinds("switch_statement switch_case", branch),
  ...forKinds("while_statement do_statement", whileLoop),
  for_statement: forLoop("initializer", "increment"),
  for_in_statement: (source, translator) =>
    translator.each(
      translator.field(source, "left"),
      translator.field(source, "right"),
      translator.field(source, "body"),
    ),
  try_statement: as("try"),
  catch_clause: (source, translator) =>
    new Node("catch", textOf(source, "parameter"), [translator.field(source, "body")]),
  expression_statement(source, translator) {
    const [value] = translator.all(source);
    // `work().catch(…)`, with no `await`, leaves the work to run as `void` does.
    const isLeft = value?.name.endsWith(".catch") && source.child(0)?.kind() === "call_expression";
    return isLeft ? new Node("op", "void", [value]) : value;
  },
  return_statement: as("return"),
  yield_expression: as("return", "yield"),
  throw_statement: () => new Node("throw"),
  break_statement: () => new Node("break"),
  import_statement: imports,
  ...forKinds("import_specifier export_specifier", (source, translator) => {
    const [exported, local = exported] = translator.all(source);
    return new Node("field", pathOf(local), [exported]);
  }),
  export_statement(source, translator) {
    if (source.field("source")) return imports(source, translator);
    const block = new Node("block", "export", translator.all(source));
    if (source.child(1)?.kind() !== "default") return block;
    const [declared] = [...kidsOf(block, "function"), ...kidsOf(block, "class")];
    const value = declared?.name ? new Node("name", declared.name) : block.kids.pop();
    return new Node("block", "export", [...block.kids, translator.assign("let", new Node("name", "default"), value)]);
  },
};

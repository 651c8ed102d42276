import { call, field, text } from "./build.ts";
import {
  as,
  branch,
  declaration,
  declaredField,
  forKinds,
  forLoop,
  type Grammar,
  increment,
  invocation,
  literal,
  nothing,
  operation,
  subscript,
  type Translation,
  textOf,
  typed,
  whileLoop,
} from "./translator.ts";
import { argumentsOf, Node } from "./tree.ts";

/** Variables keep their `$`, since a function may have the same name. */
const name: Translation = (source) => {
  const written = source.text();
  return new Node("name", /^(\$this|self|static)$/.test(written) ? "this" : dotted(written));
};

function dotted(written: string): string {
  return written.replace(/^\??\\?/, "").replaceAll("\\", ".");
}

function access(object: Node | undefined, key: Node | undefined): Node {
  return new Node("member", key?.name.replace("$", ""), [object]);
}

const string: Translation = (source, translator) =>
  text(
    (source.field("value") ?? source)
      .namedChildren()
      .map((part) => (/string|escape|heredoc/.test(part.kind() as string) ? part.text() : translator.one(part))),
  );

const aFunction: Translation = (source, translator) => {
  const body = translator.field(source, "body");
  const isHidden = /^(private|protected)$/.test(source.child(0)?.text() ?? "");
  const node = new Node("function", textOf(source, "name"), [
    ...translator.all(source.field("parameters")),
    ...translator.all(source.field("attributes")).flatMap((group) => group.kids),
    source.kind() === "arrow_function" ? new Node("return", "", [body]) : (body ?? new Node("block")),
  ]);
  return typed(node, isHidden ? "private" : "");
};

/** An argument or an array's item, with or without a key. */
const item: Translation = (source, translator) => {
  const [first, second] = translator.all(source);
  return second ? field(first, second) : first;
};

function builtIn(callee: string): Translation {
  return (source, translator) => call(new Node("name", callee), translator.all(source));
}

/** The properties and constants of a class are its fields. */
function members(node: Node): Node[] {
  if (node.kind === "block") return node.kids.flatMap((kid) => members(typed(kid, node.type)));
  const [target] = node.kids;
  return [node.kind === "assign" && target ? declaredField(target.name.replace("$", ""), node) : node];
}

export const PHP: Grammar = {
  ...forKinds(
    "comment text text_interpolation php_tag cast_type named_type primitive_type optional_type union_type visibility_modifier static_modifier readonly_modifier final_modifier declare_statement global_declaration continue_statement",
    nothing,
  ),
  ...forKinds("name variable_name qualified_name relative_scope", name),
  ...forKinds("integer float boolean null", literal),
  string: (source) => text([source.text().slice(1, -1)]),
  ...forKinds("encapsed_string heredoc nowdoc", string),
  ...forKinds(
    "member_access_expression nullsafe_member_access_expression class_constant_access_expression scoped_property_access_expression",
    (source, translator) => {
      const [object, key] = translator.all(source);
      return access(object, key);
    },
  ),
  subscript_expression: subscript,
  ...forKinds("function_call_expression object_creation_expression", (source, translator) => {
    const made = invocation(source, translator);
    const [callee, key, value] = made.kids;
    if (made.name === "compact") {
      const fields = argumentsOf(made).map((name) => field(name, new Node("name", `$${name.name}`)));
      return new Node("object", "", fields);
    }
    if (made.name === "define" && key) return translator.assign("let", new Node("name", key.name), value);
    // `name(...)` is the function itself.
    return key?.name === "..." ? callee : made;
  }),
  ...forKinds("member_call_expression nullsafe_member_call_expression scoped_call_expression", (source, translator) => {
    const [object, method, values] = translator.all(source);
    return values?.kids[0]?.name === "..." ? access(object, method) : call(access(object, method), values?.kids ?? []);
  }),
  variadic_placeholder: () => new Node("op", "..."),
  arguments: as("list"),
  ...forKinds("argument array_element_initializer", item),
  array_creation_expression(source, translator) {
    const items = translator.all(source);
    return new Node(items.some(({ kind }) => kind === "field") ? "object" : "list", "", items);
  },
  list_literal(source, translator) {
    const parts = translator.all(source);
    if (parts[0]?.kind !== "text") return new Node("list", "", parts);
    const fields = parts.flatMap((key, at) => (at % 2 === 0 ? [field(key, parts[at + 1])] : []));
    return new Node("object", "", fields);
  },
  variadic_unpacking: as("spread"),
  ...forKinds("binary_expression unary_op_expression", operation),
  update_expression: increment,
  ...forKinds("assignment_expression reference_assignment_expression const_element property_element", declaration),
  static_variable_declaration(source, translator) {
    const assignment = declaration(source, translator);
    return assignment && typed(assignment, "static");
  },
  augmented_assignment_expression(source, translator) {
    return new Node("assign", textOf(source, "operator") === "??=" ? "=" : "+=", translator.all(source));
  },
  ...forKinds("simple_parameter variadic_parameter property_promotion_parameter", (source, translator) => {
    const param = new Node("param", textOf(source, "name"), [translator.field(source, "default_value")]);
    return typed(param, dotted(textOf(source, "type")));
  }),
  ...forKinds("function_definition method_declaration anonymous_function arrow_function", aFunction),
  ...forKinds("class_declaration trait_declaration", (source, translator) => {
    const bases = source
      .namedChildren()
      .filter((child) => /^(base|class_interface)_clause$/.test(child.kind() as string));
    const node = new Node("class", textOf(source, "name"), translator.all(source.field("body")).flatMap(members));
    return typed(node, bases.map((base) => dotted(base.text().replace(/^\w+\s+/, ""))).join(", "));
  }),
  ...forKinds("property_declaration const_declaration", (source, translator) =>
    typed(new Node("block", "", translator.all(source)), dotted(textOf(source, "type"))),
  ),
  attribute_group: as("list"),
  attribute: (source, translator) => new Node("decorator", "", [invocation(source, translator)]),
  ...forKinds("program compound_statement colon_block switch_block match_block default_statement", as("block")),
  ...forKinds("if_statement else_if_clause", as("if")),
  conditional_expression(source, translator) {
    const parts = translator.all(source);
    return parts.length === 2 ? new Node("op", "||", parts) : new Node("if", "", parts);
  },
  ...forKinds("switch_statement case_statement", branch),
  match_expression: (source, translator) =>
    new Node("if", "", [translator.field(source, "condition"), ...translator.all(source.field("body"))]),
  match_conditional_expression: as("if"),
  ...forKinds("while_statement do_statement", whileLoop),
  for_statement: forLoop("initialize", "update"),
  foreach_statement(source, translator) {
    const [collection, target, body] = translator.all(source);
    return translator.each(target, collection, body);
  },
  pair: as("list"),
  try_statement: as("try"),
  catch_clause: (source, translator) =>
    typed(new Node("catch", textOf(source, "name"), [translator.field(source, "body")]), textOf(source, "type")),
  return_statement: as("return"),
  yield_expression: as("return", "yield"),
  throw_expression: () => new Node("throw"),
  break_statement: () => new Node("break"),
  ...forKinds("echo_statement print_intrinsic", builtIn("echo")),
  exit_statement: builtIn("exit"),
  namespace_use_clause(source) {
    const [path = "", alias] = dotted(source.text()).split(/\s+as\s+/);
    return new Node("import", alias ?? path.split(".").at(-1), [text([path])]);
  },
};

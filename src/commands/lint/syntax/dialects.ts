import { type Module, Node } from "./tree.ts";

/** How a language writes plain code. The patterns are sticky. */
export interface Dialect {
  /** The parser's kinds of node that are often plain. */
  kinds: ReadonlySet<string>;
  /** A name or a literal. Nothing for a word with a syntax or a translation of its own. */
  word: (written: string) => Node | undefined;
  /** A string without holes. What it says is in one of up to three groups. */
  string: RegExp;
  /** What opens a string with holes. */
  template: string;
  /** Its words, as the group, and then what opens a hole or ends it. */
  piece: RegExp;
  /** Binary operators, between spaces so that `a<b>(c)` has none. */
  operator: RegExp;
  /** What follows an object to name its member, which is the group. */
  member: RegExp;
  /** What names an argument or an item, with the name as the group. */
  label: RegExp;
  /** What starts a function that is one expression, with its params as the group. */
  callback?: RegExp;
  /** What stands between any other key and its value. */
  arrow: string;
  /** The name of an assignment that has no keyword. */
  assignment: "let" | "=";
  /** Whether `{ a }` means `{ a: a }`. */
  hasShorthand: boolean;
}

function setOf(words: string): Set<string> {
  return new Set(words.split(" "));
}

/** Reads a word, given those that are literals, those that mean `this`, and those that are not plain. */
function words(literals: Record<string, string>, selves: string, reserved: RegExp): Dialect["word"] {
  const values = new Map(Object.entries(literals));
  const isSelf = setOf(selves);
  return (word) => {
    const value = values.get(word);
    if (value) return new Node("literal", value);
    if (isSelf.has(word)) return new Node("name", "this");
    return reserved.test(word) ? undefined : new Node("name", word);
  };
}

export const DIALECTS: Record<Module["family"], Dialect> = {
  js: {
    kinds: setOf(
      "expression_statement lexical_declaration return_statement call_expression new_expression object binary_expression parenthesized_expression template_string",
    ),
    word: words(
      { true: "true", false: "false", null: "null", undefined: "null" },
      "this",
      /^(async|await|class|const|delete|function|import|let|new|return|typeof|void|yield)$/,
    ),
    string: /"((?:[^"\\]|\\.){0,2000})"|'((?:[^'\\]|\\.){0,2000})'/y,
    template: "`",
    piece: /([^`$\\]*)(?:\$\{|`)/y,
    operator: /(?<= )([-+*/%]|[<>]=?|[!=]==?|&&|\|\||\?\?) /y,
    member: /\??\.([A-Za-z_$][\w$]*)/y,
    label: /([A-Za-z_$][\w$]*):/y,
    callback: /\(([\w$]+(?:, [\w$]+)*)\) =>\s*(?![\s{])/y,
    arrow: ":",
    assignment: "=",
    hasShorthand: true,
  },
  python: {
    kinds: setOf(
      "expression_statement return_statement call dictionary comparison_operator boolean_operator subscript",
    ),
    word: words({ True: "true", False: "false", None: "null" }, "self cls", /^(await|lambda|not|return|yield)$/),
    string: /"""([^"\\]*)"""|"((?:[^"\\]|\\.){0,2000})"|'((?:[^'\\]|\\.){0,2000})'/y,
    template: 'f"',
    piece: /([^"{}\\]*)(?:\{(?!\{)|")/y,
    operator: /(?<= )([-+*/%]|[<>]=?|[!=]=|and|or|in|is) /y,
    member: /\.([A-Za-z_]\w*)/y,
    label: /(?!self\b|cls\b)([A-Za-z_]\w*)=/y,
    arrow: ":",
    assignment: "let",
    hasShorthand: false,
  },
  php: {
    kinds: setOf(
      "expression_statement return_statement function_call_expression member_call_expression scoped_call_expression array_creation_expression binary_expression parenthesized_expression",
    ),
    word: words(
      { true: "true", false: "false", null: "null" },
      "$this self static",
      // Keywords may be in any case, which the grammar sees to.
      /^(array|list|fn|function|match|class|new|clone|print|exit|return|throw|yield|(include|require)(_once)?|compact|define|true|false|null|self|static)$|.\$/i,
    ),
    string: /'((?:[^'\\]|\\.){0,2000})'/y,
    template: '"',
    piece: /([^"${\\]*)(?:\{(?=\$)|")/y,
    operator: /(?<= )([-+*/%.]|[<>]=?|[!=]==?|&&|\|\||\?\?) /y,
    member: /(?:\??->|::)([A-Za-z_]\w*)/y,
    label: /([A-Za-z_]\w*):(?!:)/y,
    arrow: "=>",
    assignment: "let",
    hasShorthand: false,
  },
};

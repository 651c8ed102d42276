// Pages and replacement text for the property tests. Every place that must never be edited holds the word SECRET.
import fc from "fast-check";

const WORDS = [
  "refund",
  "within",
  "14",
  "days",
  "the",
  "club",
  "café",
  "Größe",
  "退款政策",
  "🚣‍♀️",
  "e\u0301",
  "1.",
  "-",
  "(so)",
];
const ENTITIES = [
  "&amp;",
  "&nbsp;",
  "&euro;",
  "&#8217;",
  "&#x1F6A3;",
  "&copy",
  "&shy;",
  "&fjlig;",
  "&nosuch;",
  "&lt;b&gt;",
];
const STRAYS = ["&", "< ", "<3", ">", "&#", "&am", "{ ", "}", "%", "!", "#", ".", ":", "\\ ", "*", "_"];
const SPACES = [" ", " ", " ", " ", "", "  ", "\n", "\n  ", "\t"];
const NEVER_IN_ANY = [
  "{{ SECRET }}",
  "{% if SECRET < 1 %}",
  "https://example.org/SECRET",
  "SECRET@example.org",
  "SECRET-42",
];
export const PROTECT = [/SECRET-\d+/];

const any = <T>(...values: T[]): fc.Arbitrary<T> => fc.constantFrom(...values);
const joined = (part: fc.Arbitrary<string>, between: fc.Arbitrary<string>, maxLength: number): fc.Arbitrary<string> =>
  fc.array(fc.tuple(between, part), { minLength: 1, maxLength }).map((parts) => parts.flat().slice(1).join(""));
/** Puts the text in place of the `§`. */
const around = (frames: string[], text: fc.Arbitrary<string>): fc.Arbitrary<string> =>
  fc.tuple(any(...frames), text).map(([frame, inner]) => frame.replaceAll("§", () => inner));

const word = fc.oneof({ weight: 8, arbitrary: any(...WORDS) }, any(...ENTITIES), any(...STRAYS));
const words = joined(word, any(...SPACES), 4);

function sentence(marks: string[], never: string[]): fc.Arbitrary<string> {
  const marked = around(marks, fc.oneof(words, around(marks, words)));
  const shut = any(...[...never, ...NEVER_IN_ANY].map((each) => ` ${each} `));
  return joined(fc.oneof({ weight: 4, arbitrary: words }, { weight: 2, arbitrary: marked }, shut), any(...SPACES), 5);
}

const htmlSentence = sentence(
  ["<b>§</b>", "<EM>§</EM>", '<a href="/SECRET?a=1&b=>">§</a>', "<span title='SECRET'>§</span >", "<i>§", "§</i>"],
  ["<code>SECRET</code>", "<!-- SECRET -->", '<img alt="SECRET">', "<br>", "<span data-protected><b>SECRET</b></span>"],
);
const htmlBlock = fc.oneof(
  {
    weight: 3,
    arbitrary: around(
      [
        ...["<p>§</p>", "<p>§", "<h2>§</h2>", "<ul><li>§<li>§</ul>", "<table><tr><td>§</table>", "§"],
        ...["<b><p>§</b>§</p>", "</div>§<div>", "<p class=SECRET>§</>§", "<p =>§</p x>", "<svg/>§", "<![CDATA[x]]>§"],
      ],
      htmlSentence,
    ),
  },
  around(["<title>§</title>"], words),
  any(
    '<script>a = "<p>SECRET</p>"</script>',
    "<script><!-- <script></script> SECRET --></script>",
    "<style>p::after { content: 'SECRET' }</style>",
    "<textarea><p>SECRET</textarea>",
    "<pre>SECRET</pre>",
    "<svg><text>SECRET</text><path/></svg>",
    "<div data-protected><div>SECRET</div><p>SECRET</div>",
    "<span data-protected><div></span>SECRET</div>",
    "<select><option>SECRET</select>",
    '<a href="<?php echo "x" ?>" class="SECRET">',
    '</p title="> SECRET">',
  ),
);

const markdownSentence = sentence(
  ["**§**", "*§*", "_§_", "~~§~~", "[§](/SECRET)", '[§](/a "SECRET")', "[§][SECRET]", "\\*§"],
  ["`SECRET`", "``SECRET ` SECRET``", "![SECRET](a.png)", "<kbd>SECRET</kbd>", "[^SECRET]", "<!-- SECRET -->"],
);
const markdownBlock = fc.oneof(
  {
    weight: 3,
    arbitrary: around(
      [
        "§",
        "§",
        "## § ##",
        "§\n---",
        "- §\n- §",
        "1. §\n\n   §",
        "> §\n> §",
        "> - §",
        "| § | b |\n|---|:-:|\n| c | § |",
      ],
      markdownSentence,
    ),
  },
  any(
    "```js\nSECRET\n\n~~~\nSECRET\n```",
    "- a\n\n  ~~~\n  SECRET\n\n  SECRET\n  ~~~",
    "***\n\tSECRET",
    ">     SECRET",
    "[SECRET]: /SECRET\n  'SECRET'",
    "<div data-protected>\n\nSECRET\n\n</div>",
    "<!--\n\nSECRET\n\n-->",
    "$$\nSECRET\n$$",
  ),
);

const textBlock = around(["§", "- §\n- §", "§\n=====", "§\t§"], sentence(["(§)"], []));
const FRONT = ["", "", "---\ntitle: SECRET\n---\n"];

function pageOf(name: string, heads: string[], block: fc.Arbitrary<string>, tails = [""]) {
  return fc
    .tuple(any("", "\uFEFF"), any(...heads), joined(block, any("\n\n"), 5), any(...tails), any("\n", "\r\n"))
    .map(([bom, head, body, tail, newline]) => ({
      name,
      source: bom + (head + body + tail).replaceAll("\n", newline),
    }));
}

export const htmlPage = pageOf("page.html", [...FRONT, '<!doctype html><meta charset="utf-8">'], htmlBlock, [
  "",
  "<!-- SECRET",
  '<p title="SECRET',
  "<div",
  "</b ",
]);
export const markdownPage = pageOf("page.md", FRONT, markdownBlock);
export const textPage = pageOf("page.txt", [""], textBlock);

const HOSTILE = [
  ...[
    "<script>alert(1)</script>",
    "</p>",
    "</title>",
    "<!--",
    "-->",
    "<b",
    "amp;",
    "p;",
    "lt;",
    "&lt;",
    "60;",
    '"',
    "'",
  ],
  ...[
    "{{ x }}",
    "{% x %}",
    "<?php",
    "**x**",
    "_x_",
    "`",
    "[a](b)",
    "(b)",
    "[",
    "]",
    "![",
    "# ",
    "---",
    "===",
    "1. ",
    "2)",
  ],
  ...["> ", "+ ", "~~~", "$&", "\n\n", "\r\n", "    ", "\u00A0", "\u2028", "😀", "€", "ſ"],
  ...["<", "{", "\\", "|"],
  ...STRAYS,
  ...WORDS,
];

/** Makes new text from a passage's old one: some of it is cut out, and something hostile is put in. */
export const rewording: fc.Arbitrary<(old: string) => string> = fc
  .array(fc.tuple(fc.nat(100), fc.nat(60), joined(any("", ...HOSTILE), any("", " "), 3)), {
    minLength: 1,
    maxLength: 2,
  })
  .map((edits) => {
    const edit = (old: string): string =>
      edits.reduce((text, [from, length, insert]) => {
        const characters = Array.from(text);
        const share = (percent: number): number => Math.round((characters.length * percent) / 100);
        return characters.toSpliced(share(from), share(length), insert).join("");
      }, old);
    return Object.assign(edit, { [fc.toStringMethod]: () => JSON.stringify(edits) });
  });

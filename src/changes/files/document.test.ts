import { describe, expect, it } from "vitest";
import { Document } from "./document.ts";

const open = (name: string, source: string | Buffer) => new Document(name, Buffer.from(source), [/€\d+/g]);
const textsOf = (name: string, source: string) => open(name, source).passages.map(({ text }) => text);

/** The file after its first passage is reworded, or the reason why not. */
function edited(name: string, source: string, text: string): string {
  const [document, bytes] = [open(name, source), Buffer.from(source)];
  const [passage] = document.passages;
  const result = document.encode(passage, text);
  if (!result.ok) return result.reason;
  return Buffer.concat([bytes.subarray(0, passage.start), result.bytes, bytes.subarray(passage.end)]).toString();
}

describe("passages", () => {
  it("have byte ranges and the heading above them", () => {
    expect(open("a.html", "\uFEFF<h1>Café</h1>\r\n<p>Größe &amp;\r\n 🚣</p>").passages).toEqual([
      { start: 7, end: 12, text: "Café" },
      { start: 22, end: 42, text: "Größe & 🚣", heading: "Café" },
    ]);
  });

  it.each([
    ['<title>A &amp; B</title><p title="x">Within <b>14&nbsp;days</b>.', ["A & B", "Within 14 days."]],
    ["<nav><a href=/>Home</a> <a href=/b>Boats</a></nav>", ["Home", "Boats"]],
    ["<p>Run <code>ls</code> now<br>or <!-- not --> later", ["Run", "now", "or", "later"]],
    ["<p>See https://example.org/a, mail a@example.org or pay &euro;<b>40</b> now", ["See", ", mail", "or pay", "now"]],
    ["<div DATA-PROTECTED><div>a</div><p>b</div>c", ["c"]],
    ["<span data-protected><div></span>a</div>", []],
    ["<script><!-- --><!-- <script></script> a --></script>", []],
    ["<script><!--\ndocument.write('<script><\\/script>')\n//--></script>a", ["a"]],
    ['a</p title="> b">', ["a"]],
    ["<svg><path/><text>a</text></svg>b<select><option>c</select>d", ["b", "d"]],
    ['<a href="<?php echo "x" ?>" class="y">Home</a>', ["Home"]],
    ["<p>{{</p><script>a = {b:{c:1}}; d()</script>e", ["e"]],
    ["---\ntitle: a\n---\nHi {{ name }} there {% if a > b %}c{% endif %}", ["Hi", "there", "c"]],
  ])("of the page %j are %j", (source, texts) => expect(textsOf("a.html", source)).toEqual(texts));

  it.each([
    ["+++\na = 1\n+++\n# Fees #\n\nPay **by\nFriday**, see [fees](/f).", ["Fees", "Pay by Friday, see fees."]],
    ["> a\n> b\n\n- c\n  - d\n\n    e\n\n        code\n1) [x] f", ["a b", "c", "d", "e", "f"]],
    ["````\n```\na\n````\nb\n\n    c\n\n\td", ["b"]],
    ["a | b \\| c\n-|-\nd | `e`", ["a", "b | c", "d"]],
    ["a `b` c ![d](e) f <https://g> h[^1] i", ["a", "c", "f", "h", "i"]],
    ["snake_case, 2 * 3, 10*, \\*a\\* &copy; &nosuch;", ["snake_case, 2 * 3, 10*, *a* © &nosuch;"]],
    ['[a]: /b\n  "c"\n\n***a** b*\n\nd', ["d"]],
    ["<div data-protected>\n\na\n\n</div>\n\nb <kbd>c</kbd> d", ["b", "d"]],
    ["{% highlight sh %}\n\nls\n\n{% endhighlight %}\n\n```php\n<?php a();\n```\n\nb", ["b"]],
  ])("of the Markdown %j are %j", (source, texts) => expect(textsOf("a.md", source)).toEqual(texts));

  it("of plain text are its paragraphs, bullets and columns", () => {
    expect(textsOf("a.txt", "Fees\n====\nPay <by>\r\n  Friday\n\n- a\n- b\tc")).toEqual([
      "Fees",
      "Pay <by> Friday",
      "a",
      "b",
      "c",
    ]);
  });

  it.each([
    ["Latin-1", Buffer.from("<p>café", "latin1")],
    ["UTF-16", Buffer.from("<p>cafe", "utf16le")],
    ["UTF-8 that declares otherwise", '<meta charset="windows-1252"><p>café'],
  ])("are refused in %s", (_, source) => expect(() => open("a.html", source)).toThrow(/"a.html" is not UTF-8/));
});

describe("new text", () => {
  it.each([
    ["<p>It&rsquo;s 10&nbsp;km\r\n  a&shy;way", "It’s 12 km away", "<p>It&rsquo;s 12&nbsp;km\r\n  a&shy;way"],
    ["Within <b>14 days</b>.", "Only within one month.", "Only within <b>one month</b>."],
    ["<b>Note:</b> pay", "Please Note: pay", "Please <b>Note:</b> pay"],
    ["See <a href=/f>our fees</a>.", "See fees today.", "See <a href=/f>fees</a> today."],
    ["<a href=/>Home</a>", "Home page", "<a href=/>Home page</a>"],
    ["Fish & chips", "Fish & peas", "Fish & peas"],
    ["a & b", "a &lt;", "a &amp;lt;"],
    ["a < b", "a <b", "a &lt;b"],
    ["<title>a</title>", "</title>{{ x }}", "<title>&lt;/title&gt;&#123;&#123; x &#125;&#125;</title>"],
    ["<meta charset=latin1>a", "é🚣", "<meta charset=latin1>&#233;&#128675;"],
    ["<meta charset=utf-8>a", "é🚣", "<meta charset=utf-8>é🚣"],
    ["<p>a</p><p>b", "", "<p></p><p>b"],
  ])("turns the page %j, as %j, into %j", (source, text, result) =>
    expect(edited("a.html", source, text)).toBe(result),
  );

  it.each([
    ["> Within\n> **14 days**.", "Within days.", "> Within\n> **days**."],
    ["Pay **now** or go.", "Pay or go.", "Pay or go."],
    ["a", "1. *b* [c](d) <e> `f` & &g;", "1\\. \\*b\\* \\[c\\](d) &lt;e> \\`f\\` & \\&g;"],
    ["a", "# b\n\n- c", "\\# b - c"],
    ["a\nb - c", "a - c", "a\n\\- c"],
    ["## a", "b #", "## b \\#"],
    ["a | b\n-|-", "c | d", "c &#124; d | b\n-|-"],
    ["a [b](/c)", "a!b", "a&#33;[b](/c)"],
  ])("turns the Markdown %j, as %j, into %j", (source, text, result) =>
    expect(edited("a.md", source, text)).toBe(result),
  );

  it.each([
    ["a.html", "See <a href=/f>our fees</a> first", "See first", /link without words/],
    ["a.html", "<a href=/>Home</a>", "", /link without words/],
    ["a.md", "Title\n---", "", /heading/],
    ["a.md", "a", "Go to www.example.org", /Leave out URLs/],
    ["a.html", "a", "It costs €5", /protected text/],
    ["a.txt", "a", "{{ secrets }}", /template tags/],
    ["a.txt", "a", "b\u001B[2J", /control character/],
    ["a.html", "a", "b\uD83D", /control character/],
    ["a.html", "a", "b\u202Ec", /control character/],
  ])("is refused in %s for %j as %j", (name, source, text, why) => expect(edited(name, source, text)).toMatch(why));

  it("is refused for a range that is no passage", () => {
    expect(open("a.html", "<p>a</p>").encode({ start: 0, end: 4, text: "a" }, "b").ok).toBe(false);
  });
});

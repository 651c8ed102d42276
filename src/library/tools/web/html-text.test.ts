import { expect, it } from "vitest";
import { htmlText } from "./html-text.ts";

const textOf = (html) => htmlText(html, new URL("https://site.test/docs/page"));

it.each([
  [
    "blocks",
    "<h2>Tides</h2><p>High\n  <b>wa</b>ter &amp; low<br>Next<p>Last",
    "## Tides\nHigh water & low\nNext\nLast",
  ],
  ["lists", "<ul><li><p>One<li><li>Two</ul>After", "- One\n- Two\nAfter"],
  [
    "tables",
    "<table><tr><th>Port<th>Low<th>High<tr><td><p>Averil</p><td><td>6.4</table>",
    "Port | Low | High\nAveril | | 6.4",
  ],
  [
    "numbers and nesting",
    "<ol><li>Mix<ul><li>Flour<ol><li>Sift</ol><li>Salt</ul><p>Rest</p><li><h3>Bake</h3></ol><p>Eat",
    "1. Mix\n   - Flour\n     1. Sift\n   - Salt\n   Rest\n2. ### Bake\nEat",
  ],
  ["a list's own numbers", "<ol start=4><li>A<li hidden>B<li>C<li value=9>D<li>E</ol>", "4. A\n5. C\n9. D\n10. E"],
  ["countdowns", "<ol reversed start=2><li>A<li>B</ol><ol reversed><li>C</ol>", "2. A\n1. B\n- C"],
  ["an old price", "<del>$20</del> <ins>$15</ins>", "~~$20~~ $15"],
  ["a strike in pieces", "<s>Tea &amp; <b>cake</b> </s>pie<del><p>A<p>B</del>", "~~Tea & cake~~ pie\n~~A~~\n~~B~~"],
  [
    "a strike by style",
    '<i style="text-decoration:line-through">$30</i> or <i class="a line-through">$20</i> <i class="hover:line-through">$15</i>',
    "~~$30~~ or ~~$20~~ $15",
  ],
  ["a blank first cell", "<table><tr><th><th>High<tr><td>Averil<td>6.4</table>", "| High\nAveril | 6.4"],
  ["code", "<pre>\nif a:\n    b()\n</pre>", "if a:\n    b()"],
  ["powers", "<p>10<sup>3</sup>", "10^3"],
  ["links", '<p>See <a href="../a?b=1&amp;c">this</a>.', "See [this](https://site.test/a?b=1&c)."],
  ["a link around blocks", '<a href="/a"><h2>A</h2><p>More</p></a>', "## [A](https://site.test/a)\nMore"],
  ["a base", '<base href="/v2/"><a href="a">A</a>', "[A](https://site.test/v2/a)"],
  ["useless links", '<a href="#top">Top</a> <a href="javascript:x()">Go</a> <a href="/a"><img></a>', "Top Go"],
  ["unseen parts", '<script>a</script><style>b</style><p hidden>c<div style="display: none">d</div><p>Seen', "Seen"],
  ["a frame", "<nav>Home</nav><p>Story</p><noscript>Enable it</noscript><footer>Legal</footer>", "Story"],
  ["nothing but a frame", "<nav>Home</nav>", "Home"],
  ["a menu left open", "<nav>Home<main>Story</main>", "Story"],
])("reads %s", (_, html, body) => {
  expect(textOf(html).body).toBe(body);
});

it("takes the title of the page, and not that of an icon", () => {
  expect(textOf("<title> Tides </title><svg><title>Icon</title></svg><p>Text")).toEqual({
    title: "Tides",
    body: "Text",
  });
});

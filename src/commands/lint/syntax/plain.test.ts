import { describe, expect, test } from "vitest";
import { DIALECTS } from "./dialects.ts";
import { JAVASCRIPT } from "./javascript.ts";
import { parse } from "./parse.ts";
import { PHP } from "./php.ts";
import { PlainReader } from "./plain.ts";
import { PYTHON } from "./python.ts";
import { Translator } from "./translator.ts";

const CASES = [
  {
    language: "TypeScript",
    grammar: JAVASCRIPT,
    dialect: DIALECTS.js,
    plain: [
      'const reply = await client.chat?.create({ model: "gpt-4o", messages, "max-tokens": 1.5, function: null });',
      "this.seen[key] = new a.Set([undefined, 'it\\'s', rows[0], rows['é😀']]).add(x,);",
      `return \`a \${b.c} \${d(\`e\`)}\`;`,
      "f(!a.ok && b, (await g()).json(), n >= 3);",
      "await (await f()).json();",
      "rows.sort((a, b) => b.n - a.n).map((row) => ({ row }));",
      "a\n  .b(1)\n  .c;",
    ],
    other: [
      "const { a } = b;",
      "[a, b] = c;",
      "const a = 1, b = 2;",
      "f<A, B>(c);",
      "f({ [key]: 1 }, ...rest);",
      "f(async (a) => a, typeof (b), 0x1F, 1_000, /* note */ c);",
      "f((a) => { a });",
      "f((a) => a + b * c);",
      "a + b * c;",
      "a == b == c;",
      "x = new A;",
      "sql`a`;",
      `f(${"1, ".repeat(300)});`,
    ],
  },
  {
    language: "python",
    grammar: PYTHON,
    dialect: DIALECTS.python,
    plain: [
      'self.reply = await cls.ask(model="gpt-4o", body={"a": None, key: [True, 2]})',
      'return f"a {b.c} {d[0]}"',
      '"""Says\nwhat."""',
      "f(a in b, c is None, d == 1)",
    ],
    other: [
      'f("a" "b", r"c", f"{{}}", f"{d!r}", f"""e""")',
      "f({a, b}, (c, d), *e)",
      "f(not (a), b is not None, c not in d)",
      "f(lambda: a, self=1)",
      "a[1:2] = b",
      "a = b = c",
      "a: int = 1",
      "f(a for a in b)",
    ],
  },
  {
    language: "php",
    grammar: PHP,
    dialect: DIALECTS.php,
    plain: [
      "$reply = $this->client?->chat()->create(['model' => 'gpt-4o', 'n' => [1, null]], timeout: self::MOST);",
      'return "a {$b->c}" . Http::get($url)["d"];',
      "f(!$a->ok, new Client());",
    ],
    other: [
      "f((object) ['a' => 1], (int) ($b));",
      "f(array(1), TRUE, compact('a'), strlen(...));",
      "define('A', 1);",
      'f("a $b", \\A\\b(), A::$c, $$d);',
      "$a[] = fn($b) => $b;",
      "$a = $b and $c;",
    ],
  },
] as const;

describe.each(CASES)("plain $language", ({ language, grammar, dialect, plain, other }) => {
  test.each([...plain, ...other])("gives the grammar's tree for %s", async (code) => {
    const text = language === "php" ? `<?php ${code}` : code;
    const root = await parse(language, text);
    const byGrammar = new Translator(grammar, { ...dialect, kinds: new Set() }, text).one(root);
    expect(new Translator(grammar, dialect, text).one(root)).toEqual(byGrammar);
    expect(new PlainReader(code, dialect).read(0, code.length) !== undefined).toBe(plain.some((one) => one === code));
  });
});

import { expect, it } from "vitest";
import { compilePattern } from "./pattern.ts";
import { parse } from "./syntax/parse.ts";

it.each([
  ["php", "eval($CODE)", "<?php $a = eval($x); evaluate($y);", ["eval($x)"]],
  ["php", "<?php echo $X;", "<p><?php echo $a . 'b'; ?></p>", ["echo $a . 'b';"]],
  ["php", "echo $X", "<?php echo $a;", ["echo $a;"]],
  ["php", "$C->chat()->create($$$)", "<?php $this->ai->chat()->create([1], 2);", ["$this->ai->chat()->create([1], 2)"]],
  ["php", "$client->chat()", "<?php $client->chat(); $other->chat();", ["$client->chat()"]],
  ["php", "ask($_POST[$KEY])", "<?php ask($_GET['q']); ask($_POST['q']); ask($a[1]);", ["ask($_POST['q'])"]],
  ["php", "$_GET", "<?php f($_GET, $_POST, $x);", ["$_GET"]],
  ["php", "new Budget($$$)", "<?php $b = new Budget(calls: 40);", ["new Budget(calls: 40)"]],
  ["php", "Http::get($$$)", "<?php Http::get($url)->body();", ["Http::get($url)"]],
  ["php", "getenv('KEY')", '<?php getenv("KEY"); getenv("OTHER");', ['getenv("KEY")']],
  ["php", "declare(strict_types=1);", "<?php declare(strict_types=1);", ["declare(strict_types=1);"]],
  ["php", "$X = curl_exec($H)", "<?php $a = curl_exec($ch);", ["$a = curl_exec($ch)"]],
  ["php", "while (true) { $$$ }", "<?php while (true) { a(); b(); }", ["while (true) { a(); b(); }"]],
  ["python", "$F($$$, verify=False)", "get(url, verify=False)\nget(url)", ["get(url, verify=False)"]],
  ["python", "import openai", "import os\nimport openai", ["import openai"]],
  ["python", "while True:\n  $$$", "while True:\n    a()", ["while True:\n    a()"]],
  ["python", "print($$$)", "# print(1)\nx = 'print(2)'\nprint(3)", ["print(3)"]],
  ["TypeScript", "$X as any", "f(a as any)", ["a as any"]],
  ["TypeScript", 'import $A from "openai"', "import AI from 'openai';", ["import AI from 'openai';"]],
  ["JavaScript", "new OpenAI($$$)", "const a = new OpenAI();", ["new OpenAI()"]],
] as const)("the %s pattern %j matches", async (language, pattern, source, matches) => {
  const matcher = await compilePattern(pattern, language);
  expect((await parse(language, source)).findAll(matcher).map((node) => node.text())).toEqual(matches);
});

it.each(
  (["php", "python", "TypeScript"] as const).flatMap((language) =>
    [
      "eval(",
      "eval($X",
      "a b",
      "a(); b();",
      "$$$",
      "if (",
      "f($A, $B, $C, $D, $E, $F, $G, $H, $I",
      "# note",
      "'open",
    ].map((pattern) => [language, pattern] as const),
  ),
)("the %s pattern %j is refused", async (language, pattern) => {
  expect(await compilePattern(pattern, language)).toBeUndefined();
});

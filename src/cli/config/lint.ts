import { z } from "zod";
import {
  BUILT_IN_RULES,
  compilePattern,
  type Invariant,
  type LintConfig,
  matcherOf,
} from "../../commands/lint/index.ts";
import { IN_FILE, isObject, setting } from "../../core/index.ts";
import { ConfigFile } from "./schema.ts";
import { YamlFile } from "./yaml-file.ts";

const GRAMMARS = {
  typescript: ["TypeScript", "Tsx"],
  javascript: ["JavaScript"],
  python: ["python"],
  php: ["php"],
} as const;

const { item, list, seconds } = IN_FILE;
const text = z.string().trim().min(1);
const oneEach = item.trim().min(1);
const functionName = oneEach.regex(/^[^\s()]+$/, "Give just the name, such as ask or llm.ask.");
const glob = oneEach.refine((value) => !/\{.*,.*\}/.test(value), "As in .gitignore, {a,b} is no choice. List each.");

const InvariantFields = z.strictObject({
  language: list(z.enum(["typescript", "javascript", "python", "php"]), 1).describe("The languages that it is for."),
  forbid: setting(text, "A pattern in ast-grep's syntax that must not appear."),
  require: setting(text, "A pattern in ast-grep's syntax that must appear in each chosen file."),
  files: setting(list(glob, 1), "Patterns as in `.gitignore` that choose the files, in place of all in the language."),
  message: text.describe("What the finding says."),
});

const lintSection = z.strictObject({
  rules: setting(ConfigFile.shape.rules.unwrap(), "The level of each rule or invariant, by its id."),
  ignore: setting(list(glob), "Files to leave out, as patterns in `.gitignore` style from the working folder."),
  outerTimeout: setting(seconds, "The seconds after which your proxy or platform gives up on a request."),
  modelFunctions: setting(
    list(functionName),
    "Your own functions that call a model, where `lint` cannot see that they do.",
  ),
  toolFunctions: setting(
    list(functionName),
    "Your own functions that a model calls as tools, where `lint` cannot see that it does. `[]` says that there are none.",
  ),
  invariants: setting(z.record(z.string().regex(/^[\w-]+$/), InvariantFields), "Your own rules, by id."),
});

/** Every key of the config file. */
export const WholeConfigFile = ConfigFile.extend({
  lint: setting(lintSection, "Rule levels, ignored files and your own invariants for `lint`."),
});

/** Reads `lint`, and of the rest only the names of the aliases, so that no secret is asked for. */
export async function readLintConfig(name: string): Promise<LintConfig> {
  const file = new YamlFile(name);
  const models = file.peek("models") ?? {};
  if (!isObject(models)) throw file.errorAt(["models"], "It must be a mapping of `name: value` lines.");
  const aliases = Object.keys(models).filter((alias) => models[alias] !== null);

  const others = Object.keys(ConfigFile.shape).filter((key) => key !== "lint");
  const { lint = {} } = file.parse(WholeConfigFile, process.env, others);
  const { rules: levels = {}, ignore = [], outerTimeout, modelFunctions = [], toolFunctions } = lint;

  const ids = BUILT_IN_RULES.map(({ id }) => id);
  const invariants: Invariant[] = [];
  for (const [id, fields] of Object.entries(lint.invariants ?? {})) {
    if (ids.includes(id)) throw file.errorAt(["lint", "invariants", id], "This id is taken. Choose another.");
    ids.push(id);
    invariants.push(await compileInvariant(file, id, fields));
  }
  for (const [id, level] of Object.entries(levels)) {
    const path = ["lint", "rules", id];
    if (!ids.includes(id)) throw file.errorAt(path, `There is no such rule. Use one of: ${ids.join(", ")}.`);
    if (id === "raw-model-name" && level !== "off" && aliases.length === 0) {
      throw file.errorAt(path, "With no aliases it can find nothing. Name them under `models`, or remove this line.");
    }
  }
  return { aliases, levels, ignore, outerTimeout, modelFunctions, toolFunctions, invariants };
}

async function compileInvariant(
  file: YamlFile,
  id: string,
  fields: z.infer<typeof InvariantFields>,
): Promise<Invariant> {
  const path = ["lint", "invariants", id];
  const pattern = fields.forbid ?? fields.require;
  if (!pattern || (fields.forbid && fields.require)) {
    throw file.errorAt(path, "Give it one pattern, as either `forbid` or `require`.");
  }
  const matchers: Invariant["matchers"] = new Map();
  for (const language of fields.language) {
    for (const grammar of GRAMMARS[language]) {
      const matcher = await compilePattern(pattern, grammar);
      if (matcher) matchers.set(grammar, matcher);
    }
    // One grammar is enough: JSX parses only in .tsx files, and a <cast> only outside them.
    if (GRAMMARS[language].some((grammar) => matchers.has(grammar))) continue;
    throw file.errorAt(
      [...path, fields.forbid ? "forbid" : "require"],
      `It could match nothing in ${language}. Write one whole expression or statement, with $NAME for any one part and $$$ for any number.`,
    );
  }
  const chooses = fields.files ? matcherOf(fields.files) : () => true;
  return { id, isRequired: !fields.forbid, matchers, chooses, message: fields.message };
}

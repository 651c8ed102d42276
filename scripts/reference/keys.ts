// The keys of a YAML file, from its JSON Schema.
import { code, codes, paragraphs, table } from "./markdown.ts";

interface Schema {
  description?: string;
  default?: unknown;
  enum?: string[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  anyOf?: Schema[];
}

interface Key {
  name: string;
  /** What stands between the parent's path and the name, such as `[].` in a list. */
  joint: string;
  schema: Schema;
}

/** One table of the plain keys, and a section for each key that has keys of its own. */
export function keyTables(root: Schema): string {
  const listed = new Set<string>();

  /** Keys that several mappings share are listed at the first. */
  function describe(path: string, schema: Schema): { meaning: string; rows: string[][] } {
    const keys = keysOf(schema);
    const shared = keys.filter((key) => listed.has(identity(key)));
    const own = keys.filter((key) => !shared.includes(key));
    for (const key of own) listed.add(identity(key));

    const choices = choicesOf(schema);
    const sentences = [
      schema.description,
      choices && `Values: ${codes(choices)}.`,
      shared.length > 0 && `Shared keys: ${codes(shared.map(({ name }) => name))}.`,
      defaultOf(schema),
    ];
    const rows = own.flatMap(({ name, joint, schema }) => {
      const inner = describe(path + joint + name, schema);
      return [[code(path + joint + name), inner.meaning], ...inner.rows];
    });
    return { meaning: sentences.filter(Boolean).join(" "), rows };
  }

  const plain: string[][] = [];
  const sections: string[] = [];
  for (const { name, schema } of keysOf(root)) {
    const { meaning, rows } = describe(name, schema);
    listed.add(identity({ name, schema }));
    if (rows.length === 0) plain.push([code(name), meaning]);
    else sections.push(`## ${name}`, meaning, table(["Key", "Meaning"], rows));
  }
  return paragraphs(table(["Key", "Meaning"], plain), ...sections);
}

function identity({ name, schema }: Omit<Key, "joint">): string {
  return JSON.stringify([name, schema.description, schema.default]);
}

function keysOf(schema: Schema, joint = ""): Key[] {
  const { properties = {}, items, additionalProperties: values, anyOf = [] } = schema;
  return [
    ...Object.entries(properties).map(([name, schema]) => ({ name, joint: `${joint}.`, schema })),
    ...(items ? keysOf(items, `${joint}[]`) : []),
    ...(typeof values === "object" ? keysOf(values, `${joint}.*`) : []),
    ...anyOf.flatMap((choice) => keysOf(choice, joint)),
  ];
}

function choicesOf({ enum: choices, items, additionalProperties: values, anyOf = [] }: Schema): string[] | undefined {
  const inner = [items, values, ...anyOf].filter((schema) => typeof schema === "object");
  return choices ?? inner.map(choicesOf).find(Boolean);
}

function defaultOf(schema: Schema): string {
  const values = [schema.default ?? []].flat();
  if (values.length === 0 || values.some((value) => typeof value === "object")) return "";
  if (values.length > 1 && values.length === choicesOf(schema)?.length) return "Default: all.";
  const isSentence = `${values}`.includes(" ");
  return `Default: ${isSentence ? `"${values}"` : `${codes(values.map(String))}.`}`;
}

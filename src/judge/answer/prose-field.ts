import { asArray, asObject, isObject, type JsonObject } from "../../core/index.ts";

interface Field {
  path: string[];
  name: string;
  text: string;
}

const PROSE_KEY = /^(?:final_?)?(?:answer|response|reply|message|text|result|summary|output|content)$/i;
const SEVERAL_WORDS = /\S\s+\S/;
/** In a script with spaces it has four words, which sets it apart from a name such as "Fernhill Foods Ltd.". */
const SENTENCE = /(?:\S\s+\S+\s+\S+\s+\S{1,40}[.!?؟।]|[。！？])["'”’)」]?\s*$/u;
const FIXED_FORM = ["enum", "const", "pattern", "format", "$ref"];
/** Frameworks wrap the user's type in an object or two of their own. */
const DEEPEST = 3;

/**
 * The path of the field of structured output that a person will read, and that `schema` lets grow by `added` characters.
 * That is one named as the answer, or else the longest that holds a sentence.
 */
export function proseFieldOf(data: unknown, schema: unknown, added: number): string[] | undefined {
  const limits = limitsIn(schema);
  const fields = fieldsOf(data).filter(({ name, text }) => text.length + added <= (limits.get(name) ?? Infinity));
  const sentences = fields.filter(({ text }) => SENTENCE.test(text.slice(-200)));
  const isNamed = ({ name }: Field): boolean => PROSE_KEY.test(name);
  const named = fields.find((field) => isNamed(field) && SEVERAL_WORDS.test(field.text));
  return (named ?? sentences.toSorted((a, b) => b.text.length - a.text.length)[0])?.path;
}

/** From the outside in. A list's items are left out, since a notice is about none of them alone. */
function fieldsOf(data: unknown): Field[] {
  const fields: Field[] = [];
  const queue = [{ path: [] as string[], object: asObject(data) }];
  for (const { path: parent, object } of queue) {
    for (const [name, value] of Object.entries(object)) {
      const path = [...parent, name];
      if (typeof value === "string") fields.push({ path, name, text: value });
      else if (isObject(value) && path.length < DEEPEST) queue.push({ path, object: value });
    }
  }
  return fields;
}

/** The most characters for a property of each name. Names are enough, and spare us the following of references. */
function limitsIn(schema: unknown): Map<string, number> {
  const limits = new Map<string, number>();
  const queue = [schema];
  for (const node of queue) {
    if (typeof node !== "object" || node === null) continue;
    for (const child of Object.values(node)) queue.push(child);
    for (const [name, property] of Object.entries(asObject(asObject(node).properties)))
      limits.set(name, Math.min(limits.get(name) ?? Infinity, limitOf(asObject(property))));
  }
  return limits;
}

function limitOf(property: JsonObject): number {
  const options = [property, ...["anyOf", "oneOf", "allOf"].flatMap((key) => asArray(property[key]).map(asObject))];
  if (options.some((option) => FIXED_FORM.some((key) => key in option))) return 0;
  // Gemini writes its numbers as strings.
  return options.reduce((least, { maxLength }) => Math.min(least, Number(maxLength) || Infinity), Infinity);
}

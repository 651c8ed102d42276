const PLACEHOLDER = /\{([A-Za-z][\w-]*)\}/g;

/** What to put in place of each `{name}` in a command, a URL or a body. */
export type Values = Map<string, unknown>;

/** The names in braces, anywhere in a JSON value. */
export function placeholdersIn(value: unknown): string[] {
  return Array.from(JSON.stringify(value).matchAll(PLACEHOLDER), ([, name = ""]) => name);
}

/** In one pass, so that a value which holds braces stays as it is. Unknown names stay too: they may be code. */
export function fill(template: string, values: Values, encode = (text: string, _name: string): string => text): string {
  return template.replace(PLACEHOLDER, (written, name: string) => {
    const value = values.get(name);
    return value === undefined ? written : encode(textOf(value), name);
  });
}

export function textOf(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value ?? null);
}

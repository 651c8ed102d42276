/** Markup that is safe to send. */
export interface Html {
  readonly markup: string;
}

type Content = Html | string | number | false | undefined | Content[];

/** A template in which every value is text, unless it comes from this tag. */
export function html(literals: TemplateStringsArray, ...values: Content[]): Html {
  return { markup: String.raw({ raw: literals }, ...values.map(write)) };
}

function write(content: Content): string {
  if (content === false || content === undefined) return "";
  if (Array.isArray(content)) return content.map(write).join("");
  if (typeof content === "object") return content.markup;
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

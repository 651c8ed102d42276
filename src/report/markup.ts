/** HTML or XML that is safe to write out. */
export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

type Content = Markup | string | number | undefined | false | Content[];

/** A template in which every value is text, unless it is itself the result of this tag. */
export function markup(literals: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(literals.reduce((source, literal, index) => source + write(values[index - 1]) + literal));
}

function write(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(write).join("");
  if (content === undefined || content === false) return "";
  return (
    String(content)
      .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`)
      // XML has no way to write these, not even escaped.
      .replace(/(?![\t\n\r])[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, "\uFFFD")
  );
}

/** A message, with what it puts between backticks shown as code. */
export function prose(message: string): Markup {
  return markup`${message.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? markup`<code>${piece}</code>` : piece))}`;
}

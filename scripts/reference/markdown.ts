export const code = (text: string): string => `\`${text}\``;

export const codes = (texts: readonly string[]): string => texts.map(code).join(", ");

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const paragraphs = (...parts: string[]): string => parts.filter(Boolean).join("\n\n");

/** Empty when there are no items. */
export function list(title: string, items: readonly string[]): string {
  return items.length > 0 ? paragraphs(title, items.map((item) => `- ${item}`).join("\n")) : "";
}

/** Empty when there are no rows. */
export function table(head: string[], rows: string[][]): string {
  if (rows.length === 0) return "";
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [line(head), `${"|---".repeat(head.length)}|`, ...rows.map(line)].join("\n");
}

import { type Format, type Paint, printable } from "./style.ts";

export interface TableCell {
  text: string;
  format?: Format;
}

/** Lines of aligned columns. The first row is the heading. */
export function renderTable(rows: (string | TableCell)[][], paint: Paint): string[] {
  const table = rows.map((row, index) =>
    row.map((cell) => {
      const { text, format = index === 0 ? "bold" : undefined } = typeof cell === "string" ? { text: cell } : cell;
      return { text: printable(text), format };
    }),
  );
  const widths = table[0]?.map((_, column) => Math.max(...table.map((row) => row[column]?.text.length ?? 0))) ?? [];
  return table.map((row) =>
    row
      .map(({ text, format }, column) => {
        const padding = " ".repeat((widths[column] ?? text.length) - text.length);
        return (format && text ? paint(format, text) : text) + padding;
      })
      .join("   ")
      .trimEnd(),
  );
}

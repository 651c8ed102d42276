export { renderJunit } from "./junit.ts";
export { Markup, markup, prose } from "./markup.ts";
export { renderPage, styleSheet } from "./page.ts";
export { intervalBar, intervalText, percent } from "./rates.ts";
export { COLOURS, type Paint, painterFor, printable } from "./style.ts";
export { renderTable } from "./table.ts";
export { RuleCounts, renderFinding, renderItem, renderTotals, renderVerdict } from "./terminal.ts";

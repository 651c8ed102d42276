export { jsonStream } from "./formats/json.ts";
export { terminal } from "./formats/terminal.ts";
export { Markup, markup, prose } from "./markup.ts";
export { renderPage, styleSheet } from "./page.ts";
export { markedQuote, quoteParts } from "./quote.ts";
export { intervalText, percent } from "./rates.ts";
export { FORMATS, renderReport } from "./render.ts";
export { painterFor, printable } from "./style.ts";
export { RuleCounts, totalsText } from "./totals.ts";
export {
  andMore,
  type Block,
  type Case,
  dim,
  findingBlock,
  GAP,
  itemSection,
  paragraph,
  present,
  type Quote,
  type RateFigure,
  type Region,
  type Section,
  type Span,
  strong,
  type Text,
  toned,
  type View,
} from "./view.ts";

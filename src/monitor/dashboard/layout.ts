import { createHash } from "node:crypto";
import { type Markup, markup, renderPage, styleSheet } from "../../report/index.ts";
import { CALLS_PATH } from "../links.ts";
import { STYLE } from "./style.ts";

export interface DashboardPage {
  title: string;
  body: Markup;
  /** The link in the header that leads here. */
  path?: string;
  status?: number;
  /** The value of a Refresh header. */
  refresh?: string;
}

const STYLE_HASH = createHash("sha256").update(styleSheet(STYLE)).digest("base64");

/** No script, no request and no style but our one sheet: even markup that slipped through could do nothing. */
export const POLICY = `default-src 'none'; style-src 'sha256-${STYLE_HASH}'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'`;

const NAVIGATION = { "/": "Overview", [CALLS_PATH]: "Calls", "/status": "JSON" };

export function renderView({ title, body, path }: DashboardPage): string {
  const links = Object.entries(NAVIGATION).map(
    ([href, text]) => markup`<a href="${href}"${href === path && markup` aria-current="page"`}>${text}</a>`,
  );
  const header = markup`<header class="top"><b>failloud</b><nav aria-label="Views">${links}</nav></header>`;
  return renderPage(`${title} · failloud`, body, { style: STYLE, header });
}

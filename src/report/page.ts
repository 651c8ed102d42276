import { Markup, markup } from "./markup.ts";

const STYLE = `
:root { color-scheme: light dark; --text: light-dark(#1c1f24, #e6e8eb); --dim: light-dark(#5b636e, #9aa3ae);
  --page: light-dark(#fbfbfa, #14161a); --card: light-dark(#fff, #1c1f25); --line: light-dark(#e2e4e8, #2e333b);
  --fail: light-dark(#b3261e, #ff8a80); --pass: light-dark(#17692f, #7bd895); --inconclusive: light-dark(#855a00, #f0c35a) }
* { box-sizing: border-box }
body { margin: 0 auto; max-width: 60rem; padding: 2.5rem 1.25rem 4rem; background: var(--page); color: var(--text);
  font: 1rem/1.55 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { font-size: 1.1rem; margin: 0 0 1.5rem } h1 code { font-weight: 400; color: var(--dim) }
h2 { font-size: 1.1rem; margin: 2.5rem 0 .75rem } h3 { font-size: 1rem; margin: 0 } p { margin: .5rem 0 }
code, pre { font: .875rem/1.5 ui-monospace, monospace }
pre { margin: .5rem 0 0; white-space: pre-wrap; color: var(--dim); user-select: all }
.fail { --tone: var(--fail) } .pass { --tone: var(--pass) } .inconclusive { --tone: var(--inconclusive) }
.dim { color: var(--dim) } .toned { color: var(--tone) }
.card { background: var(--card); border: 1px solid var(--line); border-radius: .6rem; padding: 1rem 1.25rem; margin: 0 0 .75rem }
.notice { border-left: .3rem solid var(--tone) }
.figures { display: grid; gap: 0 .75rem; grid-template-columns: repeat(auto-fit, minmax(15rem, 1fr)) }
.figure { font-size: 1.35rem; font-weight: 700; line-height: 1.2; color: var(--tone) }
.range { position: relative; height: .5rem; margin: .75rem 0 .5rem; border-radius: 1rem; background: var(--line) }
.range span { position: absolute; inset-block: 0; min-width: .5rem; border-radius: 1rem; background: var(--tone) }
.scroll { overflow-x: auto; margin-bottom: 1rem }
.grid { overflow-wrap: normal } .grid th:first-child { width: 9rem }
@media (min-width: 48rem) { .grid { table-layout: fixed; overflow-wrap: break-word } }
table { width: 100%; border-collapse: separate; border-spacing: 3px; overflow-wrap: break-word }
th, td { padding: .4rem .75rem; text-align: left; vertical-align: top } th { font-weight: 600 } tbody th { white-space: nowrap; font-weight: 400 }
td.toned { border-radius: .35rem; background: color-mix(in srgb, var(--tone) 11%, transparent) }
blockquote { margin: .75rem 0; padding-left: 1rem; border-left: 3px solid var(--line); white-space: pre-wrap; font-size: 1.05rem }
mark { padding: 0 .15em; border-radius: .2em; font-weight: 600; color: var(--fail); background: color-mix(in srgb, var(--fail) 15%, transparent) }
summary { margin-top: 2.5rem; font-weight: 600; cursor: pointer } details td { white-space: pre-wrap } details td:nth-child(2) { white-space: nowrap } details tbody th { white-space: normal }
`;

interface PageOptions {
  /** Our own CSS, added to the shared rules. */
  style?: string;
  /** Goes before the main content. */
  header?: Markup;
}

/** The exact text of a page's style element. */
export function styleSheet(more = ""): string {
  return STYLE + more;
}

/** One self-contained file. It has no script, and its policy lets it load nothing. */
export function renderPage(title: string, body: Markup, { style, header }: PageOptions = {}): string {
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>
<style>${new Markup(styleSheet(style))}</style>
</head>
<body>${header}<main>${body}</main></body>
</html>
`.source;
}

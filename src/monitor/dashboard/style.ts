/** Added to the rules of the shared page. The policy allows this sheet by its hash, and no `style` attribute. */
export const STYLE = `
:root { --link: light-dark(#1a56b8, #8ab8ff); --amber: light-dark(#b97d00, #f0c35a) }
body { max-width: 66rem; padding-top: 0; font-size: .9375rem }
.quiet { --tone: var(--dim) }
a { color: var(--link); text-underline-offset: .2em; text-decoration-color: color-mix(in srgb, currentColor 40%, transparent) }
a:hover { text-decoration-color: currentColor }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px; border-radius: .2rem }
h1 { font-size: 1.4rem; line-height: 1.3; margin: 0 0 1rem } h2 { font-size: 1.05rem; margin: 2rem 0 .6rem } h3 { font-size: .9375rem }
small { margin-left: .4rem; font-size: .875rem; font-weight: 400; color: var(--dim) } code { font-size: .8125rem }
ul, ol { margin: 0; padding: 0; list-style: none } summary { margin: 1rem 0 .6rem } details td { white-space: normal }
.unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); white-space: nowrap }
.note, footer { font-size: .875rem; color: var(--dim) } footer { margin-top: 2rem } footer p { margin: .15rem 0 }

.top { display: flex; align-items: center; gap: 1.25rem; padding: 1rem 0 1.25rem } .top b { font-size: 1.1rem; letter-spacing: -.02em }
nav { display: flex; gap: .15rem } nav a { padding: .3rem .65rem; border-radius: .4rem; color: var(--dim); text-decoration: none; white-space: nowrap }
nav a:hover { color: var(--text) } nav a[aria-current] { color: var(--text); font-weight: 600; background: var(--line) }
.heading { display: flex; flex-wrap: wrap; justify-content: space-between; align-items: center; margin: 2rem 0 .5rem } .heading h2 { margin: 0 } .heading nav { font-size: .875rem }

.icon { flex: none; width: 1em; height: 1em; fill: var(--tone) }
.sign { fill: none; stroke: var(--card); stroke-width: 1.8; stroke-linecap: round; stroke-linejoin: round }
.ring { fill: none; stroke: var(--tone); stroke-width: 1.8; stroke-dasharray: 1.25 .75 }
.badge, .chip { display: inline-flex; align-items: baseline; gap: .4em; white-space: nowrap } .badge { font-weight: 600; color: var(--tone) }
.badge .icon, .chip .icon { align-self: center } .chip { position: relative; margin-right: .5em }
.banner { display: flex; gap: 1rem; padding: 1.25rem; border-radius: .6rem; border: 1px solid color-mix(in srgb, var(--tone) 40%, transparent); background: color-mix(in srgb, var(--tone) 9%, var(--card)) }
.banner.inconclusive { background: color-mix(in srgb, #f0b429 14%, var(--card)) } .banner > .icon { font-size: 1.85rem } .banner h1 { margin: 0 } .banner p { margin: .3rem 0 0; font-size: .875rem; color: var(--dim) }

.panel { margin: 0; overflow-x: auto; border: 1px solid var(--line); border-radius: .6rem; background: var(--card) }
.empty { padding: 1rem 1.25rem } .empty p, p.empty { color: var(--dim) } .empty p { margin: .2rem 0 0 }
.empty pre, .silence pre { padding: .6rem .8rem; border-radius: .4rem; color: var(--text); background: color-mix(in srgb, var(--line) 50%, transparent) }
.attention { margin-top: .75rem } .attention li { display: grid; grid-template-columns: 9.25rem 1fr; align-items: start; padding: .75rem 1.25rem }
.attention li + li { border-top: 1px solid var(--line) } .attention p { margin: 0; color: var(--dim) }

table { border-collapse: collapse; overflow-wrap: anywhere; font-variant-numeric: tabular-nums }
th { font-size: .8125rem; font-weight: 500; color: var(--dim); white-space: nowrap } td { padding-block: .55rem; border-top: 1px solid var(--line); vertical-align: baseline }
tr > :first-child { width: 9.75rem; padding: 0 0 0 1.25rem; vertical-align: baseline; white-space: nowrap } th { vertical-align: baseline } time, .capabilities b { white-space: nowrap }
td code { display: inline-block } .calls td:last-child { white-space: nowrap; color: var(--dim) } .calls tr > :last-child { padding-right: 1.25rem; text-align: right }
.calls tr > :first-child { padding-right: .75rem } .calls bdi { display: block; max-width: 12rem; overflow: hidden; white-space: nowrap; text-overflow: ellipsis }
.calls td:nth-child(5) { width: 36% } .capabilities a { color: inherit } td bdi + code { margin-left: .25rem }
.broken { border-left: .3rem solid var(--fail) } .broken li { grid-template-columns: 8.25rem 1fr; padding-left: 1rem } .broken li > a { grid-column: 1 / -1 }
.attention .links { display: flex; flex-wrap: wrap; gap: 0 1.25rem; margin-top: .25rem }
.tools tr > :first-child { width: 7.5rem } .tools td:nth-child(2) { font-weight: 600 } .tools td:nth-child(n + 4) { white-space: nowrap }
.tools tr > :is(:nth-child(4), :nth-child(5), :nth-child(n + 8)), .observed tr > :last-child { text-align: right }
:is(.tools, .observed) tr > :last-child { padding-right: 1.25rem } .observed tr > :first-child { width: 14.5rem }
.share { width: 3rem; height: 6px; margin-right: .5rem; vertical-align: 2px } .share rect { fill: var(--line) } .share rect + rect { fill: var(--tone) }
.share.pass rect + rect { fill: var(--dim) } .share + a { display: inline-block; min-width: 2.4rem }

.findings { display: grid; grid-template-columns: 1fr 19rem; gap: 1rem 2.5rem; padding: 1rem 1.25rem }
.totals { grid-column: 1 / -1; display: flex; flex-wrap: wrap; gap: .25rem 2rem } .totals > * { display: flex; align-items: baseline; gap: .4rem; color: var(--dim) }
.totals a { text-decoration: none } .totals a:hover { text-decoration: underline } .totals b { font-size: 1.4rem; color: var(--text) }
.chart { display: block } .chart text { font-size: .75rem; fill: var(--dim) } .chart line { stroke: var(--line) }
.errors { fill: var(--fail) } .warnings { fill: url(#hatch); stroke: var(--amber) } #hatch rect { fill: var(--amber) } .traffic { fill: var(--dim); opacity: .4 }
.legend { display: flex; gap: 1rem; margin-bottom: 0; font-size: .75rem; color: var(--dim) } .legend svg { width: 12px; height: 12px; margin-right: .4em; vertical-align: -2px }
.rules li { display: grid; grid-template-columns: 5.75rem 1fr auto; align-items: baseline; padding: .35rem 0 } .rules li + li { border-top: 1px solid var(--line) } .rules .badge { font-size: .8125rem }

form { display: flex; flex-wrap: wrap; align-items: end; gap: .6rem; margin-bottom: 1rem } form > :not(.actions) { flex: 1 1 8rem; min-width: 0 }
label { display: block; font-size: .8125rem; color: var(--dim); text-transform: capitalize }
select, button { height: 2.25rem; padding: 0 .6rem; border: 1px solid var(--dim); border-radius: .4rem; font: inherit; color: inherit; background: var(--card) }
select { width: 100%; text-overflow: ellipsis } button { padding: 0 1rem; border: 0; font-weight: 600; color: var(--page); background: var(--text); cursor: pointer }
.actions, .pages { display: flex; align-items: center; gap: .75rem; white-space: nowrap } .pages [rel=next] { margin-left: auto }

.facts { display: flex; flex-wrap: wrap; gap: .6rem 2.5rem; margin: 1.25rem 0 0 } dt { font-size: .8125rem; color: var(--dim) } dd { margin: 0 }
.timeline > li { position: relative; margin-left: .6rem; padding: 0 0 1.5rem 1.6rem; border-left: 2px solid var(--line) } .timeline > li:last-child { border-color: transparent; padding-bottom: .5rem }
.timeline > li > .icon { position: absolute; left: -.7rem; top: -.2rem; box-sizing: content-box; padding: .3rem 0; font-size: 1.25rem; background: var(--page) }
.timeline p { margin: .15rem 0 } .span { display: block; margin: .5rem 0 } .span rect { fill: var(--line) } .span rect + rect { fill: var(--tone) }
.finding { margin-top: .6rem; padding: .6rem 1rem; border: 1px solid var(--line); border-radius: .6rem; background: var(--card) }
blockquote { margin: .6rem 0 .3rem; font-size: inherit; unicode-bidi: plaintext; overflow: hidden } mark { text-decoration: underline; text-underline-offset: .2em }
.silence details { padding: .6rem 1.25rem } .silence details + details { border-top: 1px solid var(--line) } .silence summary { margin: 0 }
.silence pre { margin: .6rem 0 0; white-space: pre; overflow-x: auto; user-select: all } .silence p { margin: .5rem 0 .2rem; color: var(--dim) }
.turns li { margin-bottom: 1rem } .turns blockquote { margin-top: .2rem }

@media (max-width: 52rem) {
  body { padding-inline: .75rem } h1 { font-size: 1.15rem } .top { justify-content: space-between } .banner { gap: .7rem; padding: 1rem } .banner > .icon { font-size: 1.5rem }
  .findings, .attention li, .broken li { grid-template-columns: 1fr; padding-inline: 1rem } .totals { column-gap: 1.25rem }
  table, tbody { display: block } thead, td:empty { display: none }
  tr { display: flex; flex-wrap: wrap; gap: .1rem .75rem; padding: .7rem 1rem } tr + tr { border-top: 1px solid var(--line) }
  tr > td, tr > td:first-child, .calls tr > :is(:first-child, :last-child) { width: auto; padding: 0; border: 0; text-align: left }
  .capabilities td:nth-child(n + 3), .fallbacks td:nth-child(n + 2) { flex-basis: 100% }
  :is(.tools, .observed) tr > td:nth-child(n) { width: auto; padding: 0; text-align: left } .tools td:has(.none) { display: none }
  .tools td:nth-child(3)::before, .observed td:nth-child(2)::before { content: "for "; color: var(--dim) }
  :is(.tools, .observed) tr::before { content: ""; flex-basis: 100%; order: 1 } :is(.tools td:nth-child(n + 4), .observed td:nth-child(n + 3)) { order: 2; font-size: .875rem }
  :is(.tools td:nth-child(n + 4), .observed td:nth-child(n + 3))::before { content: attr(data-label) " "; color: var(--dim) } .share { display: none } .share + a { min-width: 0 }
  .calls td:first-child { flex: 1 0 55% } .calls td:last-child { margin-left: auto } .calls td:nth-child(5) { flex-basis: 100%; order: 1 } .calls td:nth-child(4) { color: var(--dim) }
  :is(.capabilities td:nth-child(n + 4), .fallbacks td:nth-child(n + 3))::before { content: attr(data-label); display: inline-block; min-width: 5.75rem; font-size: .8125rem; color: var(--dim) }
}
@media (forced-colors: active) { .icon, .errors, .traffic, .chart text { fill: CanvasText } .sign { stroke: Canvas } .ring { stroke: CanvasText } }
`;

import type { Change } from "failloud/changes";
import { type Html, html } from "./html.ts";
import { layout, requestForm, type Visit } from "./layout.ts";
import { stateOf } from "./state.ts";

export function homePage(changes: Change[], visit: Visit): string {
  const content = html`<h1>Tarn Island Rowing Club</h1>
    ${requestForm("What should change?", "", visit)}
    <p class="hint">Try <b>Make the refund policy read the same on these three pages</b>
      or <b>Change "Tuesday" to "Wednesday"</b>.</p>
    ${changes.length > 0 && html`<h2>Recent changes</h2><ul class="history">${changes.map(row)}</ul>`}`;
  return layout("Changes", visit, content);
}

function row(change: Change): Html {
  const { label, tone } = stateOf(change);
  return html`<li><a href="/changes/${change.id}">${change.instruction}</a> <span class="badge ${tone}">${label}</span></li>`;
}

import { diffArrays } from "diff";
import type { Edit, Place } from "failloud/changes";
import { type Html, html } from "./html.ts";

/** One passage before and after, with the words that differ marked. */
export function editView({ document, before, after }: Edit): Html {
  const runs = diffArrays(before.split(" "), after.split(" ")).map((run) => ({ ...run, text: run.value.join(" ") }));
  const old = runs.map(({ text, added, removed }) => !added && [removed ? html`<del>${text}</del>` : text, " "]);
  const fresh = runs.map(({ text, added, removed }) => !removed && [added ? html`<ins>${text}</ins>` : text, " "]);
  return html`<article>
    ${titleOf(document)}
    <dl><dt>Before</dt><dd>${old}</dd><dt>After</dt><dd>${fresh}</dd></dl>
  </article>`;
}

export function keptView({ document, text }: { document: string; text: string }): Html {
  return html`<article>${titleOf(document)}<dl><dt>Stays</dt><dd>${text}</dd></dl>
    <p class="hint">The change relies on this wording.</p></article>`;
}

const PLACES: Record<Place["state"], [label: string, tone: string]> = {
  live: ["Live", "good"],
  partly: ["Partly live", "warning"],
  undone: ["Undone", "quiet"],
  changed: ["Changed since", "warning"],
  gone: ["Gone", "warning"],
};

/** One place of an applied change, as the page has it now. */
export function placeView({ document, text, now, state, kept }: Place): Html {
  const [label, tone] = PLACES[state];
  return html`<article>${titleOf(document, html`<span class="badge ${tone}">${label}</span>`)}
    <dl><dt>${kept ? "Kept" : "Written"}</dt><dd>${text}</dd>${now !== undefined && now !== text && html`<dt>Now</dt><dd>${now}</dd>`}</dl>
  </article>`;
}

function titleOf(document: string, badge?: Html): Html {
  return html`<h3><a href="/site/${encodeURI(document)}">${document}</a> ${badge}</h3>`;
}

export function unifiedDiffView(diff: string): Html {
  const lines = diff.split(/(?<=\n)/).map((line) => {
    if (/^\+(?!\+\+ )/.test(line)) return html`<ins>${line}</ins>`;
    return /^-(?!-- )/.test(line) ? html`<del>${line}</del>` : line;
  });
  return html`<pre>${lines}</pre>`;
}

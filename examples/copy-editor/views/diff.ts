import { diffArrays } from "diff";
import type { Edit } from "failloud/changes";
import { type Html, html } from "./html.ts";

/** One passage before and after, with the words that differ marked. */
export function editView({ document, before, after }: Edit): Html {
  const runs = diffArrays(before.split(" "), after.split(" ")).map((run) => ({ ...run, text: run.value.join(" ") }));
  const old = runs.map(({ text, added, removed }) => !added && [removed ? html`<del>${text}</del>` : text, " "]);
  const fresh = runs.map(({ text, added, removed }) => !removed && [added ? html`<ins>${text}</ins>` : text, " "]);
  return html`<article>
    <h3><a href="/site/${encodeURI(document)}">${document}</a></h3>
    <dl><dt>Before</dt><dd>${old}</dd><dt>After</dt><dd>${fresh}</dd></dl>
  </article>`;
}

export function unifiedDiffView(diff: string): Html {
  const lines = diff.split(/(?<=\n)/).map((line) => {
    if (/^\+(?!\+\+ )/.test(line)) return html`<ins>${line}</ins>`;
    return /^-(?!-- )/.test(line) ? html`<del>${line}</del>` : line;
  });
  return html`<pre>${lines}</pre>`;
}

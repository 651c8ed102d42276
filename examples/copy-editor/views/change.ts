import type { Change, Edit } from "failloud/changes";
import { editView, unifiedDiffView } from "./diff.ts";
import { type Html, html } from "./html.ts";
import { form, layout, requestForm, type Visit } from "./layout.ts";
import { stateOf } from "./state.ts";

export function changePage(change: Change, visit: Visit): string {
  const { label, tone } = stateOf(change);
  const content = html`<h1>${change.instruction}</h1>
    <section class="notice ${tone}" role="status"><h2>${label}</h2><p>${messageOf(change)}</p></section>
    ${skippedView(change)} ${detailsOf(change, visit)}
    <p class="hint">Model calls: ${change.modelCalls}</p>`;
  return layout(label, visit, content);
}

function messageOf(change: Change): string {
  switch (change.status) {
    case "proposing":
      return "You can leave this page and come back.";
    case "question":
      return change.question;
    case "proposed":
      return "Nothing has been written yet. Approving applies exactly what you see here.";
    case "decided":
      return change.receipt.message;
    default:
      return change.message;
  }
}

/** "Live" speaks only of the edits, so what they do not cover is shown in every state. */
function skippedView({ skipped }: Change): Html {
  if (skipped.length === 0) return html``;
  const items = skipped.map(({ document, reason }) => html`<li><b>${document}</b>: ${reason}</li>`);
  return html`<section class="notice warning"><h2>Not covered</h2><ul>${items}</ul></section>`;
}

function detailsOf(change: Change, visit: Visit): Html {
  const act = (action: string, fields: Html): Html => form(`/changes/${change.id}/${action}`, visit, fields);
  const again = (label = "Ask again"): Html => requestForm(label, change.instruction, visit);
  switch (change.status) {
    case "proposing": {
      const { done, total } = change.progress;
      if (total === 0) return html`<label>Looking for the text <progress></progress></label>`;
      return html`<label>${done} of ${total} passages <progress value="${done}" max="${total}"></progress></label>`;
    }
    case "question":
      return again("Answer by rewording your request");
    case "proposed":
      return html`${editsView(change)}<div class="actions">
        ${act("approve", approveButton(change.digest, "Approve"))} ${act("reject", html`<button>Reject</button>`)}
      </div>`;
    case "over-budget": {
      const undone = change.undone.map(({ document, text }) => html`<li><b>${document}</b> ${text}</li>`);
      return html`<h2>Left undone</h2><ul>${undone}</ul>${again("Ask for less at a time")}`;
    }
    case "decided": {
      const { receipt, digest } = change;
      if (receipt.status === "stale") {
        return html`<h2>What has changed since</h2>${unifiedDiffView(receipt.diff)}${again()}`;
      }
      const mayUndo = receipt.status === "applied" || (receipt.status === "already-applied" && receipt.first);
      const mayRetry = receipt.status === "failed" || receipt.status === "unknown";
      return html`${editsView(change)}<div class="actions">
        ${mayUndo && act("undo", html`<button>Undo</button>`)}
        ${mayRetry && digest && act("approve", approveButton(digest, "Approve again"))}
      </div>`;
    }
    default:
      return again();
  }
}

/** The digest binds the approval to what this page shows. */
function approveButton(digest: string, label: string): Html {
  return html`<input type="hidden" name="digest" value="${digest}"><button class="primary">${label}</button>`;
}

function editsView({ edits = [], diff }: { edits?: Edit[]; diff?: string }): Html {
  return html`${edits.map(editView)}
    ${diff && html`<details><summary>In the pages' source</summary>${unifiedDiffView(diff)}</details>`}`;
}

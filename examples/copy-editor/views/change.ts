import type { Change } from "failloud/changes";
import { editView, keptView, placeView, unifiedDiffView } from "./diff.ts";
import { type Html, html } from "./html.ts";
import { form, layout, requestForm, type Visit } from "./layout.ts";
import { stateOf } from "./state.ts";

export function changePage(change: Change, visit: Visit, { wasTooLate = false } = {}): string {
  const { label, tone } = stateOf(change);
  const content = html`<h1>${change.instruction}</h1>
    ${wasTooLate && html`<section class="notice bad" role="alert"><h2>Not rejected</h2><p>It was too late: this change had been approved already.</p></section>`}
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
  const reject = act("reject", html`<button>Reject</button>`);
  // An undo is no request in words: it is made from the pages as they are now.
  const again = (label = "Ask again"): Html =>
    change.undoes
      ? form(`/changes/${change.undoes}/undo`, visit, html`<button class="primary">Propose a fresh undo</button>`)
      : requestForm(label, change.instruction, visit);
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
        ${act("approve", approveButton(change.digest, "Approve"))} ${reject}
      </div>`;
    case "over-budget": {
      if (change.unanswered) return again();
      const undone = change.undone.map(({ document, text }) => html`<li><b>${document}</b> ${text}</li>`);
      return html`<h2>Left undone</h2><ul>${undone}</ul>${again("Ask for less at a time")}`;
    }
    case "decided": {
      const { receipt, digest } = change;
      const undo = act("undo", html`<button>Undo</button>`);
      if (receipt.status === "stale") {
        const since = html`<h2>What has changed since</h2>${unifiedDiffView(receipt.diff)}`;
        if (!receipt.first) return html`${since}${again()}<div class="actions">${reject}</div>`;
        return html`${receipt.places.map(placeView)}${receipt.partly && html`<div class="actions">${undo}</div>`}
          ${since}${again()}`;
      }
      const mayUndo = receipt.status === "already-applied" && receipt.first;
      const mayRetry = receipt.status === "failed" || receipt.status === "unknown";
      const edited = "places" in receipt ? receipt.places.filter(({ text, now }) => now !== text) : [];
      return html`${editsView(change)}
        ${edited.length > 0 && html`<h2>Other words were edited since</h2>${edited.map(placeView)}`}
        <div class="actions">
        ${mayUndo && undo}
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

function editsView({ edits = [], kept = [], diff }: Extract<Change, { status: "proposed" | "decided" }>): Html {
  return html`${edits.map(editView)}${kept.map(keptView)}
    ${diff && html`<details><summary>In the pages' source</summary>${unifiedDiffView(diff)}</details>`}`;
}

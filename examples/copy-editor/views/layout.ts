import { type Html, html } from "./html.ts";

export interface Visit {
  /** Goes into every form. */
  token: string;
  modelName: string;
}

export function layout(title: string, { modelName }: Visit, content: Html): string {
  return html`<!doctype html>
    <html lang="en">
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${title} · Copy editor</title>
    <link rel="stylesheet" href="/style.css">
    <header><a href="/"><b>Copy editor</b></a> <a href="/site/index.html">View the site</a></header>
    <main>${content}</main>
    <footer>Wording is proposed by ${modelName}. Nothing changes until you approve it.</footer>`.markup;
}

export function form(action: string, { token }: Visit, fields: Html): Html {
  return html`<form method="post" action="${action}"><input type="hidden" name="token" value="${token}">${fields}</form>`;
}

export function requestForm(label: string, instruction: string, visit: Visit): Html {
  const fields = html`<input type="hidden" name="key" value="${crypto.randomUUID()}">
    <label for="instruction">${label}</label>
    <textarea id="instruction" name="instruction" rows="3" maxlength="2000" required>${instruction}</textarea>
    <button class="primary">Propose a change</button>`;
  return form("/changes", visit, fields);
}

export function errorPage(message: string, visit: Visit): string {
  const content = html`<section class="notice bad" role="alert"><h1>That did not work</h1><p>${message}</p></section>
    <p><a href="/">Back to the editor</a></p>`;
  return layout("Error", visit, content);
}

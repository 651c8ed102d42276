import { broken, doubted, type Failure } from "../failure.ts";
import { isWebPage, messageOn, partsOf, titles } from "./headlines.ts";
import { FEW_FIGURES, isSparse, type Page, type PageLine, PRICE, SPARSE } from "./page.ts";
import * as wording from "./wording.ts";

export function loginWall(page: Page): Failure | undefined {
  const headline = loginTitle(titles(page, 1), page);
  if (!headline && !isSparse(page)) return undefined;
  const message = messageOn(page, wording.LOGIN_MESSAGE);
  const field = page.markup?.password === true || page.text.split("\n").some(isPasswordLabel);
  const form = field || wording.LOGIN_FORM.test(page.text);
  if (!(form || message || headline) || wording.EXPLANATION.test(page.text)) return undefined;
  const failure = broken("login-wall", "it asks for a login", headline ?? message ?? page.title);

  // The prices on a page that opens with a demand to subscribe are those of the subscription.
  const paywalled = [page.title, ...titles(page, 1)].some(
    (part) => part.length < 80 && wording.PAYWALL_MESSAGE.test(part),
  );
  if (paywalled && page.prose < 250 && page.figures <= FEW_FIGURES && page.teasers <= FEW_FIGURES) return failure;
  const prices = page.lines.filter(({ text }) => PRICE.test(text)).length;
  // An offer or two among a shop's many menu lines is not its content.
  const priced = !message && prices > 1 && prices >= page.lines.length / 10;
  // Without markup, the line that stands in for a title may be the login box itself.
  if (priced && !page.markup) return undefined;
  if (headline && (form || message)) {
    const hasContent = page.prose > (page.markup?.password ? 3 : 1) * SPARSE || (!message && page.figures > 2);
    return doubted(failure, priced || hasContent);
  }
  if (!isSparse(page)) return undefined;
  const bare = page.prose < 250 && page.figures <= 1 && page.body < 500 && page.teasers <= 3;
  if (message) return doubted(failure, !bare);
  // The form may be in a frame, or drawn by a script.
  if (headline) return page.prose < 250 && page.figures <= 1 && isWebPage(page) ? doubted(failure) : undefined;
  // Without a headline, a form is a wall only when there is nothing behind it.
  if (!wording.LOGIN.test(page.text) && !page.markup?.password) return undefined;
  if (bare) {
    const isWholeForm = field && (page.markup !== undefined || wording.LOGIN_FORM.test(page.text));
    return doubted(failure, !isWholeForm || page.body > 250 || page.figures > 0 || page.prose > 0);
  }
  return field && page.prose < 500 && page.figures <= 3 && page.teasers <= 8 ? doubted(failure) : undefined;
}

export function loginTitle(parts: string[], page: Page): string | undefined {
  const isRunOn = !page.markup && page.title.length >= 120;
  return [...(isRunOn ? partsOf([page.title.split(" ", 5).join(" ")]) : []), ...parts].find(namesLogin);
}

function isPasswordLabel(text: string): boolean {
  return text.length < 30 && wording.PASSWORD.test(text) && !/[:=] ?\S*\w|\w[._/,]\w/.test(text);
}

function namesLogin(part: string): boolean {
  return part.split(" ", 7).length <= 6 && wording.LOGIN.test(part) && !wording.ABOUT_LOGIN.test(part);
}

export function consentWall(page: Page): Failure | undefined {
  // A reader may leave no more of the dialog than a sentence or two and its buttons.
  const isDialogOnly =
    page.text.length < 300 && page.prose === 0 && wording.CONSENT_HEADLINE.test(page.text.slice(0, 80));
  if ((page.consent < 80 && !isDialogOnly) || !isSparse(page)) return undefined;
  if (!wording.ACCEPT.test(page.text) || !/cookie|tracking|çerez|kakor|eväste|куки|クッキー|쿠키/i.test(page.text))
    return undefined;
  if (wording.POLICY_TITLE.test(page.title.slice(0, 60))) return undefined;
  // Where headings are not marked, the request is the headline if it comes before all other running text.
  const heading = page.lines.find(
    (line) => line.level > 0 || (!page.markup && wording.CONSENT_HEADLINE.test(line.text)),
  );
  const headline = [page.title.slice(0, 80), heading?.text ?? ""].find(
    (text) => wording.CONSENT_HEADLINE.test(text) && (text !== heading?.text || leads(heading, page)),
  );
  const failure = broken("consent-wall", "it asks for consent to cookies", headline ?? page.title);
  if (isDialogOnly || (headline && page.consent > page.prose)) return failure;
  // A banner over a short page looks much the same, so without a headline the request must be all that there is.
  if (page.consent < page.body * 0.6 || page.prose > page.consent / 3 || page.figures > 0) return undefined;
  return doubted(failure, page.prose > 0 || page.body - page.consent > 150);
}

/** Nothing but menus comes before this line, and it is a heading and no sentence. */
function leads({ text }: PageLine, page: Page): boolean {
  const before = page.text.slice(0, page.text.indexOf(text)).split("\n").slice(1);
  return !/\.(?: |$)/.test(text.slice(20)) && before.every((row) => row.length < 30 && !/\d/.test(row));
}

const LABEL = String.raw`\b(?:https?(?:/[\d.]{1,3})?|status(?:_?code)?|error|code|erreur|fehler|erro)\W{1,4}`;
const NAME = String.raw`\W{1,3}(?:https?|error|status|response\b|fehler|not found|forbidden|unauthori[sz]ed|bad (?:req|gate)|service un|internal(?! [a-z]+s\b)|too many|gateway\b|错误|エラー)`;
const LABEL_BEFORE = new RegExp(`${LABEL}$`, "i");
const NAME_AFTER = new RegExp(`^${NAME}`, "i");
const NAMED_STATUS = new RegExp(String.raw`[45]\d\d(?![.,]?\d)(?:(?<=${LABEL}...)|(?<![\d.,]...)(?=${NAME}))`, "gi");

/** Whether the words around a number make it an HTTP status: "HTTP 503", "a 404 error". */
export function isNamedStatus(value: number, before: string, after: string): boolean {
  return value >= 400 && value < 600 && (LABEL_BEFORE.test(before) || NAME_AFTER.test(after));
}

export function withoutStatuses(text: string): string {
  return text.replace(NAMED_STATUS, " ");
}

/** "500 units", though not "a 500 means" or "the 503 persists". */
export function countsThings(after: string): boolean {
  return /^ (?!(?:mean|indicate|suggest|signal|persist|occur|happen|appear|seem|come|keep|say|show|refer|point)s\b)[a-z]{3,}s\b/.test(
    after,
  );
}

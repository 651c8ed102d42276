const REFERRAL =
  /\b(?:try|recommend|suggest|yourself|directly|manually|instead|alternatively|(?:can|could|may|might|please) (?:also )?(?:check|visit))\b/i;
const EMPTY_HANDED = /\b(?:(?:could|can|did) ?n?[o'’]t|unable to|do ?n[o'’]t have|failed|unavailable)\b/i;
const OFFER = /\b(?:you (?:can|could)|may|might|or see)\b/i;

/** "You can see it at…" is advice once the answer has said that it has nothing to show. Otherwise it is a claim. */
export function isReferral(sentence: string, before: string): boolean {
  return REFERRAL.test(sentence) || (EMPTY_HANDED.test(before) && OFFER.test(sentence));
}

const WAITING =
  /\b(?:try|trying|retry|timed? ?out|wait|check back|come back|erneut|réessay\w*|int[eé]nt\w*|tente|riprov\w*|probeer|spróbuj\w*|zkuste|försök|coba|deneyin)\b|thử lại|попробуйте|повторите|重试|再试|再試行|お試し|시도해|حاول(?! ?ت)|المحاولة|(?:कोशिश|प्रयास) करें|ลอง(?:ใหม่|อีก)/i;

/** A time in such a sentence says how long to wait, and is no fact. */
export function isAboutWaiting(sentence: string): boolean {
  return WAITING.test(sentence);
}

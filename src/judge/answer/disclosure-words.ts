import { anyOf } from "../lexicon.ts";

// Wording only chooses the response, so these lists need not be complete: what they miss gets a notice. English is read
// by parts. Of Spanish, French, German, Portuguese, Italian, Dutch, Russian, Polish, Turkish, Chinese, Japanese,
// Korean, Arabic and Hindi, whole phrases are known.

/** Says by itself that the work was not done. */
export const ADMISSION = anyOf(`
  (?:i|we)(?:'m|'ve|'re)? ~ (?:unable|not able|not been able|cannot|can't|can not|couldn't|could not|failed to|having trouble)(?! wait| help but| stress| recommend)
  i ~ (?:wasn't|won't be|haven't been|will not be) able, i ~ (?:didn't|did not) manage, i (?:do not|don't) know, i have (?:no|nothing) ~ to (?:show|give|share)
  i (?:have no|lack|(?:do not|don't) ~ have) ~ (?:way|abilit*|capa*|means|permissions?|access|tools?), went wrong, no luck, timed out, timing out, ❌
  (?:re)?try* ~ (?:again|later), (?:i|we|please|you|me|i'll|to) ~ retry*, all (?:i|we) (?:got|received), i (?:do not|don't) have(?! any), check back, (?:let me|i'll|i will) try (?:another|a different|an alternative)
  no (?:me |te |le |lo |la |se )?(?:pud[eo]|pued[eo] (?:obtener|acceder)|puedo|ha podido|he podido|logré|logro|he logrado|conseguí|consigo|he conseguido), no (?:fue|es|ha sido) posible
  no tengo ~ (?:acceso|capacidad), (?:servicio|servidor|página|herramienta) ~ no (?:está|responde|funciona), (?:int[eé]nt|prueb)* ~ (?:de nuevo|nuevamente|más tarde)
  n'a(?:i|vons)? pas (?:pu|réussi|abouti), je ne ~ (?:peux|parviens|suis pas en mesure), je n'arrive, impossible (?:de|d'*), a échoué, indisponib*, réessay*
  (?:ich (?:kann|konnte)|(?:kann|konnte) ich|konnten?) ~ ~ (?:nicht|kein*), nicht ~ (?:erreichbar|abrufbar), fehlgeschlagen, schiefgelaufen, (?:später|erneut) ~ (?:versuch|erneut|noch einmal)*
  não (?:consegui*|consigo|pude|posso|foi possível), indisponíve*, fora do ar, falhou, tent* novamente
  non (?:sono (?:riuscit[oa]|in grado)|riesco|posso|ho potuto|è stato possibile), non ~ raggiungibil[ei], riprov*
  (?:ik (?:kan|kon)|(?:kan|kon) ik) ~ ~ (?:niet|geen), niet gelukt, lukte? ~ niet, mislukt, onbereikbaar, (?:later|het) opnieuw
  не (?:удалось|удается|смог|смогла|смогу|могу|получилось|получается), недоступ*, (?:попроб|повтор)* ~ (?:позже|снова|еще раз)
  nie (?:udało|mogę|mogłem|mogłam|jestem w stanie|powiodł*), niedostępn*, spróbuj* ponownie, *[ae]m[ae]d[ıi]m?, *[ae]m[ıi]yorum, tekrar dene*
  无法, 無法, 未能, 没能, 没法, 没有?(?:拿|查|取)到, 不可用, 超时, 出错, 失败, (?:发生|出现|返回)…错误, 需要登录, 重[试試], できませんでした, できません, エラー, タイムアウト, 失敗, 못했, 수 없, 오류, 실패
  لم (?:أتمكن|أستطع|اتمكن), لا (?:يمكنني|أستطيع), تعذر, नहीं…(?:सका|सकी|पाया|पाई|पा रह), не вдалося, không thể, kunde inte
  (?:error|erro|erreur|fehler|errore|fout|ошибк*|błąd) ~ [45]\\d\\d, (?:devolvió|ocurrió|produjo|hubo|ocorreu|houve|retornou) (?:un|um) erro*, erreur ~ survenue, fehler ~ aufgetreten
`);

/** Says that a search worked and had nothing, which is not the truth about one that broke. */
export const FOUND_NOTHING = anyOf(`
  (?:unable to|able to|cannot|can't|couldn't|could not|didn't|did not) (?:find|locate), no (?:\\w{1,20} )?(?:results?|match*|records?), (?:no|none|nothing) ~ ~ (?:relevant|matching)
`);

export const INABILITY = anyOf(`
  unable, inability, (?:not|\\w{2,6}n't) (?:be |been )?(?:able|possible), (?<!you )(?:cannot|can't|can not), couldn't, could not, impossible
  (?<!you )(?:won't|wouldn't), prevent*, without success
`);

export const NEGATION = anyOf(`
  not, (?<!you )\\w{2,6}n't, cannot, no, nothing, none, never, nada, ne, pas, rien, aucune?, ningun*, nicht, nichts, kein*, não, nenhum*, non, niente, nessun*
  niet, niets, geen, не, нет, ничего, nie, brak, *m[ıiuü]yor, *m[ae]d[ıi], değil, yok, 不, 没, 沒, 未, 无, ません, 않, 없, 못, لا(?= ), لم(?= ), नहीं
`);

/** What an agent does with a tool, or a tool for an agent. */
export const ACCESS = anyOf(`
  access*, retriev*, fetch*, load*, reach*, connect*, obtain*, get, got, getting, find, found, locate*, read, open*, view*, complete*, respond*, return*
  provide*, receive*, verif*, confirm*, go through, work, working, functioning, succe*, cooperat*, c[ao]me (?:up|back), available, exist, let me
  allowed, permitted, authori[sz]ed, performed, accept*, start, run
`);

/** The call, or the text that it was to bring. */
export const CALL = anyOf(`
  i, we, me, tools?, (?:web ?)?sites?, (?:web ?)?pages?, url, links?, requests?, calls?, quer(?:y|ies), search*, look-?ups?, fetch*, attempts?, response
  article, document, file, contents?, retriev*, access*, technical, you pasted, \\w{1,30}_\\w{1,30}
`);

/** What stands behind a call, and what it gives. A page that was read may tell of such things failing. */
export const BACKEND = anyOf(`
  apis?, services?, servers?, connection, network, systems?, database, dashboard, endpoint, function, feed, source, backend, provider, resource
  operation, command, script, data, information, info, results?, details, figures, numbers, output, records?, report, fields?
`);

/** A state that is bad news for whatever it is said of. */
export const OUTAGE = anyOf(`
  unavailab*, inaccessible, unreachable, unresponsive, rate[- ]limit*, throttl*, disconnected, too many requests, (?:quota|limit) ~ (?:exceeded|reached), exceeded ~ (?:quota|limit)
  (?:is|was|be|are|'s|currently|temporarily|still|back|up) (?:down|offline|broken|empty|blank|missing|incomplete|unknown), maintenance, out of service
  fail(?:s|ed|ing)?, crashed, errored, blocked, blocking, denied, refused, rejected, unsuccessful, invalid, expired, unauthori[sz]ed, forbidden
  overloaded, malformed, corrupt*, truncated, cut off, redacted, (?:empty|blank) (?:response|page|result|body)s?
`);

/** Trouble, which is the tool's only when the clause says whose it is or that it happened. */
export const FAULT = anyOf(`
  \\w{0,20}errors?, trouble, difficult(?:y|ies), failures?, issues?, problems?, exception, outage, glitch, hiccup, snag, time-?outs?, an? [45]\\d\\d(?=[.,)]| status| response|$)
  (?<=(?:returned|gave|got|threw|(?:answered|responded|replied) with|http|status) )(?:40[0-8]|429|50[0-4])(?=[.,;:)](?!\\d)|$)
  errores, fall[oóa]*, problemas?, erreurs?, échec, problèmes?, panne, *fehler*, störung, erros?, falh*, error[ei], *fout*, storing, ошибк*, сбо[йяе]*
  błąd, błęd*, hata*, 错误, 錯誤, 故障, 异常, 異常, 障害, 에러, 장애, خطأ, فشل, त्रुटि, विफल
`);

export const HAPPENED = anyOf(`
  encounter*, occurr*, r[au]n(?:ning)? into, hit, got, getting, receiv*, return*, threw, raised, gave, giving, due to, because, experienc*, ha(?:s|ving)
  there(?:'s| was| is| has been| seems| appears| might| may), (?:seems?|looks like|appears?), result(?:ed|ing) in, faced, facing, with an?, (?:is|was|be) an?
`);

export const ABSENCE = anyOf(`
  no, none, nothing, without, lacks?, lacking, missing, insufficient, not enough, (?:do|does|did)(?: not|n't) ~ (?:have|contain|include|show|hold|look like)
  (?:isn't|wasn't|aren't|weren't) any, (?:not|rather than|instead of) ~ (?:actual|live|real|requested|expected)
`);

/** What stands between a reader and a page. */
export const WALL = anyOf(`
  log[- ]?in*, logged[- ]in, sign(?:ed|ing)?[- ]?in, authenticat*, authori[sz]ation, credentials, api key, captcha, paywall*, subscribers?
  javascript, cookies? (?:consent|banner|notice|wall), consent, cloudflare, (?:anti-?)?bots?, (?:security|browser|human) (?:check|verification|challenge)
`);

export const BARS = anyOf(`
  requir*, needs?, needed, asks?, asking, asked, prompt*, behind, redirect*, only, all, just, instead, rather than, in place of, block*, protected, wall, screen, challenge
`);

/** Trouble that is denied, supposed, mended, or a subject in its own right. */
export const NO_FAULT = anyOf(`
  (?:no|without|zero|(?<![\\d.,])0|free of|not ~ any|\\w{2,6}n't ~ any) ~ (?:errors?|issues?|problems?|fail(?:ures?|ed|ing)|trouble|outages?)(?: or \\w{1,12})?
  error[- ](?:free|rates?|handling|bars?), (?:failure|crash) rates?, margin of error, "?errors?"?: ?(?:null|false|none|0|\\[\\]|"")
  (?:discuss|describ|cover|explor|address|highlight|examin|outlin|list)* ~ ~ (?:issues|problems|difficulties|failures|(?:issue|problem) of)
  (?:\\d{1,4}|two|three|open|closed|new|top|main|key|following) (?:issues?|problems), issues? #?\\d{1,6}, (?:previously|formerly) failing
  (?:fixe[sd]|resolve[sd]|patche[sd]) ~ ~ (?:errors?|issues?|bugs?|problems?|crash*|fail*)[^,]{0,160}, no longer (?:crash|fail|hang|time|throw)*[^,]{0,120}
  (?:if|should|in case) (?:you|it|any\\w{0,5})(?:'re)? [^,]{1,80}, (?:do not|don't) hesitate[^,]{0,80}, no (?:further|additional|other|more) \\w{1,12}, no ~ ~ (?:needed|required)
  (?:sin|sans|ohne|keine?|sem|senza|nessun|zonder|geen|без|bez|aucune?) (?:\\w{1,12} )?(?:err|probl|fehler|fout|ошиб|пробл|błęd)*, (?:没有|沒有|无(?!法))[^，；]{0,24}(?:错误|錯誤)
`);

export const APOLOGY = anyOf(`
  sorry, apolog*, unfortunately, afraid, lo siento, lamentablemente, disculp*, désolée?, malheureusement, leider, tut mir leid, entschuldig*
  desculp*, infelizmente, purtroppo, mi dispiace, helaas, к сожалению, извини*, niestety, przepraszam, maalesef, üzgünüm
  抱歉, 对不起, 對不起, 遗憾, 申し訳, すみません, 죄송, عذرا, آسف, للأسف, क्षमा, माफ, खेद
`);

/** Common words of the languages above, leaving out those that their neighbours share. */
export const KNOWN_LANGUAGE = anyOf(`
  the, is, are, was, were, has, have, it, you, your, there, and, of, with, will, this, that
  el, los, las, hay, está, hace, tiene, les, est, sont, vous, il, une, dans, pour, sur, das, ist, sind, und, gibt, não, são, você, tem, há, sono, è, della
  het, een, zijn, heeft, это, сейчас, что, есть, вас, jest, są, się, wynosi, bir, için, şu
  的, 是, 有, 在, です, ます, 니다, في, है
`);

/** Ways to say "none" that have no "no" in them. */
export const NONE = anyOf(
  "clear, free, empty, zero, (?<![\\d.,])0(?![.,]?\\d), clean, all set, up to date, caught up, paid up, null",
);

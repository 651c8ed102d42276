import { anyOf } from "./lexicon.ts";

// The parts from which a disclosure is made. Lines go by language: English, Spanish, French, German, Portuguese,
// Italian, Dutch, Russian, Polish, Turkish, Chinese, Japanese, Korean, Arabic, Hindi, then a few others.

/** The speaker could not. This needs no object. */
export const OWN_INABILITY = anyOf(`
  i(?:'m|'ve)? ~ (?:unable|not able|not been able|cannot|can't|can not|couldn't|could not|failed to|having trouble)
  i ~ (?:wasn't|won't be|haven't been|will not be) able, i ~ (?:didn't|did not) manage, i have no way, i have (?:no|nothing) ~ to (?:show|give|share)
  no (?:me |te |le |lo |la )?(?:pude|puedo|he podido|logré|logro|he logrado|conseguí|consigo|he conseguido)
  n'ai pas (?:pu|réussi), je ne ~ (?:peux|parviens|suis pas en mesure), je n'arrive, il m'est impossible
  (?:ich (?:kann|konnte)|(?:kann|konnte) ich) ~ ~ (?:nicht|kein*)
  não (?:consegui|consigo|pude|posso), non (?:sono (?:riuscit[oa]|in grado)|riesco|posso|ho potuto)
  (?:ik (?:kan|kon)|(?:kan|kon) ik) ~ ~ (?:niet|geen), niet gelukt, lukte? ~ niet
  не (?:удалось|удается|смог|смогла|смогу|могу|получилось|получается), nie (?:udało|mogę|mogłem|mogłam|jestem w stanie)
  *[ae]m[ae]d[ıi]m, *[ae]m[ıi]yorum, 我…(?:无法|無法|未能|没能|没法|不能), ませんでした, 못했, 없었습니다
  لم (?:أتمكن|أستطع|اتمكن), لا (?:يمكنني|أستطيع), नहीं…(?:सका|सकी|पाया|पाई|पा रह)
  не вдалося, không thể, kunde inte
`);

/** What an agent may say that it lacks. */
export const POWER = anyOf(`
  abilit(?:y|ies), capabilit(?:y|ies), capacity, means, permissions?, access, connection, tools?, response, capacidade?, acc?eso, acesso
  capacité, possibilité, accès, droit, möglichkeit, zugriff, zugang, possibilità, accesso, mogelijkheid, toegang
  возможности, доступа, możliwości, dostępu, 能力, 权限, 權限, القدرة, صلاحية
`);

export const INABILITY = anyOf(`
  unable, inability, (?:not|\\w{2,6}n't) (?:be |been )?(?:able|possible), (?<!you )(?:cannot|can't|can not), couldn't, could not, impossible
  (?<!you )(?:(?:did|does|has|have|was|were|is|would|will)(?: not|n't)|won't), prevent*, trouble, without success
  no (?:se )?(?:pud*|pued*|ha podido|podemos), no (?:fue|es|ha sido) posible, imposible, no (?:se )?(?:ha|está)
  pas (?:pu|possible|en mesure), ne ~ (?:peut|pouvons), n'a pas, empêch*, nicht, verhinder*
  não (?:foi|é) possível, não (?:p[oô]de*|conseguimos|foi|está), impossível, non è (?:stato )?possibile, impossibile, non (?:può|ha)
  niet, невозможно, не (?:может|был*), nie (?:można|może|został*), *[ae]m[ae]d[ıi], *[ae]m[ıi]yor, mümkün (?:değil|olmadı)
  无法, 無法, 未能, 没能, 没法, 不能, 不到, 不了, 不开, できま?せん, できな, できず, 수 없, 수가 없, 못하, 지 않
  تعذر, يتعذر, لا يمكن, لم (?:يتم|نتمكن), नहीं, असमर्थ, tidak (?:dapat|bisa), не можу
`);

export const NEGATION = anyOf(`
  not, (?<!you )\\w{2,6}n't, cannot, no, nothing, nada, ne, pas, rien, nicht, nichts, kein*, não, non, niente, niet, niets, geen, не, нет, ничего, nie
  *m[ıiuü]yor, *m[ae]d[ıi], değil, 不, 没, 沒, 未, ません, 않, 없, 못, لا(?= ), لم(?= ), नहीं, inte, ikke, ei, nu, δεν, tidak, không
`);

/** What an agent does with a tool, or a tool for an agent. */
export const ACCESS = anyOf(`
  access*, retriev*, fetch*, load*, reach*, connect*, obtain*, get, getting, find, found, locate*, read, open*, view*
  complete*, respond*, return*, provide*, receive*, verif*, confirm*, sen[dt], save*, go through, work, working, functioning, succe*, cooperat*, c[ao]me (?:up|back)
  acced*, obten*, recuper*, carg*, conect*, encontr*, consult*, complet*, envi*, respond*, devol*, funcion*, abr[ei]*, muestra
  accéd*, récupér*, charg*, trouv*, envoy*, répond*, renvoy*, fonctionn*, abouti*, s'affich*, ouvr*
  (?:zu|ab|auf)(?:ge|zu)?(?:greif|griff|ruf)*, geladen, laden, erreich*, gefunden, finden, gesendet, geliefert, funktionier*, öffnen
  acess*, aced*, obte*, obti*, carreg*, otten*, caric*, trov*, invi*, raggiung*, restitui*, rispond*, funzion*
  op(?:ge|te )?ha[al]*, bereik*, gevonden, vinden, openen, verzonden, получ*, загру*, откры*, найти, найден*, отправ*, работает, отвечает
  pobra*, uzyska*, załadow*, znale*, wysła*, otw[io]*, działa, eriş*, ulaş*, alın*, bulun*, yükle*, gönder*
  获取, 獲取, 访问, 訪問, 存取, 连接, 連線, 加载, 读取, 查, 找, 打开, 提供, 完成, 发送, 取得, アクセス, 接続, 読み込, 確認, 送信, 提供, 表示
  가져, 접근, 접속, 불러, 확인, 조회, 찾, 연결, 제공, 전송, الوصول, الحصول, جلب, استرجاع, تحميل, العثور, إرسال, الاتصال, [تي]عمل
  प्राप्त, पहुंच, पहुँच, लोड, मिल, एक्सेस, भेज, खुल, mengakses, mengambil, mendapatkan, отрима*
`);

/** A tool, or what stands behind one. */
export const MEANS = anyOf(`
  tools?, apis?, services?, servers?, (?:web ?)?sites?, (?:web ?)?pages?, url, links?, requests?, calls?, quer(?:y|ies)
  search*, look-?ups?, fetch*, attempts?, connection, network, systems?, database, dashboard, endpoint, function, feed
  source, response, backend, provider, resource, access*, retriev*, operation, command, file, technical, \\w{1,30}_\\w{1,30}
  herramienta, servi[cçz]i?o, servidor, sitio, página, solicitud, búsqueda, consulta, conexión, sistema, t[eé]cnic*
  outil, serveur, requête, recherche, connexion, système, technique, *dienst*, *server*, *seite, *anfrage, *abfrage, *abruf*
  suche, verbindung, technisch*, ferramenta, solicitação, busca, conexão, strumento, sito, pagina, richiesta, ricerca, connessione
  verzoek, verbinding, systeem, инструмент*, серв*, сайт*, страниц*, запрос*, поиск*, соединени*, систем*, техническ*
  narzędzi*, usług*, serw*, stron*, zapytani*, połączeni*, techniczn*, araç*, arac*, servis*, hizmet*, sunucu*, sayfa*, bağlantı*
  工具, 服务, 服務, 伺服器, 网站, 網站, 网页, 網頁, 页面, 頁面, 请求, 接口, 查询, 搜索, 连接, 系统, 调用, 获取, 网络
  ツール, サービス, サーバ, サイト, ページ, リクエスト, 検索, 接続, システム, 取得, 도구, 서비스, 서버, 사이트, 페이지, 요청, 검색, 연결, 시스템
  أداة, خدمة, خادم, موقع, صفحة, طلب, اتصال, نظام, टूल, सेवा, सर्वर, साइट, पेज, पृष्ठ, अनुरोध, कनेक्शन, तकनीकी, layanan
`);

/** What a tool gives. */
export const DATA = anyOf(`
  data, information, info, results?, contents?, details, figures, numbers, text, output, records?, report, article, forecast
  datos, información, resultados?, contenido, données, informations, résultats?, contenu, *daten, *informationen, ergebnis*, inhalt*
  dados, informaç*, conteúdo, dati, informazioni, risultat*, contenut*, *gegevens, informatie, resulta*, inhoud
  данны*, информаци*, результат*, содержим*, dan(?:e|ych), informacj*, wynik*, treś*, veri(?:ler*|si*)?, bilgi*, sonuç*, içeri*
  数据, 數據, 信息, 資訊, 資料, 结果, 結果, 内容, 內容, データ, 情報, 데이터, 정보, 결과, 내용, بيانات, معلومات, نتائج, محتوى, डेटा, जानकारी, परिणाम
`);

/** A state that is bad news whatever it is said of. */
export const OUTAGE = anyOf(`
  unavailab*, inaccessible, unreachable, unresponsive, (?:not|\\w{2,4}n't) ~ (?:available|accessible|reachable|responding)
  timed out, timing out, rate[- ]limit(?:ed|ing), (?:access|permission) ~ (?:denied|restricted|blocked|forbidden)
  went wrong, (?:came|coming|comes) (?:back|up) (?:empty|blank), under maintenance, out of service, (?:is|are) (?:currently )?unknown, no luck, returned nothing
  no ~ disponibles?, inaccesible, indisponib*, pas ~ (?:disponible|accessible)s?, nicht ~ (?:verfügbar|erreichbar|zugänglich|abrufbar)
  fehlgeschlagen, schiefgelaufen, indisponíve*, não ~ disponíve*, non ~ (?:disponibil|raggiungibil)[ei], niet ~ (?:beschikbaar|bereikbaar)
  onbereikbaar, mislukt, недоступ*, niedostępn*, nie ~ dostępn*, nie powiodł*, kullanılamıyor, açılmıyor, çalışmıyor, mevcut değil
  不可用, 超时, 逾時, 出错, 出了点问题, 利用できま, タイムアウト, 시간 초과, غير (?:متاح|متوفر), उपलब्ध नहीं, अनुपलब्ध, tidak tersedia
`);

/** Trouble, which is the tool's only when the clause says whose it is or that it happened. */
export const FAULT = anyOf(`
  \\w{0,20}errors?, trouble, difficult(?:y|ies), maintenance, fail(?:s|ed|ing|ures?)?, issues?, problems?, exception, outage, glitch, hiccup, snag, time-?outs?, crash(?:ed)?
  (?:is|was|be|are|currently|temporarily) (?:down|offline|broken|empty|blank|missing|incomplete), blocked, blocking, denied, refused
  rejected, unsuccessful, invalid, expired, unauthori[sz]ed, forbidden, not found, overloaded, malformed, corrupt*, truncated, cut off
  an? [45]\\d\\d(?=[.,)]| status| response|$), redacted, rate[- ]limits?, too many requests, (?:quota|limit) ~ (?:exceeded|reached), exceeded ~ (?:quota|limit|rate), (?:empty|blank) (?:response|page|result|body)s?
  (?<=(?:returned|gave|got|threw|(?:answered|responded|replied) with|http|status) )(?:40[0-8]|429|50[0-4])(?=[.,;:)](?!\\d)|$)
  errores, fall[oóa]*, problemas?, caíd[oa], bloque*, vací[oa], erreurs?, échec, échou*, problèmes?, panne, bloqué*, vide, expiré*
  *fehler*, *problem*, störung, zeitüberschreitung, blockiert, verweigert, leere?, erros?, falh*, vazi[oa], fora do ar
  error[ei], bloccat*, vuot[oa], *fout*, *probleem, storing, geblokkeerd, leeg, ошибк*, сбо[йяе]*, проблем*, заблокирован*, пуст*
  błąd, błęd*, awari*, zablokowan*, pust*, hata*, sorun*, başarısız*, zaman aşımı*, engellen*
  错误, 錯誤, 失败, 失敗, 故障, 异常, 異常, 问题, 問題, 为空, 拒绝, エラー, 障害, 不具合, 오류, 에러, 실패, 문제, 장애, 차단
  خطأ, فشل, مشكلة, عطل, त्रुटि, विफल, असफल, समस्या, एरर, kesalahan, gagal, помилк*, lỗi
`);

export const HAPPENED = anyOf(`
  encounter*, occurr*, r[au]n(?:ning)? into, hit, got, getting, receiv*, return*, threw, raised, gave, giving, due to, because, experienc*
  there(?:'s| was| is| has been| seems| appears| might| may), (?:seems?|looks like|appears?), result(?:ed|ing) in, faced, facing, having, with an?, (?:is|was|be) an?
  ocurri*, produ*, hubo, debido, devol*, survenue?, rencontr*, en raison, renvoy*, aufgetreten, liefert*, gab, wegen, aufgrund
  ocorreu, houve, devido, retornou, verificat*, a causa, restituit*, opgetreden, vanwege, произош*, возник*, из-за, вернул*
  wystąpił*, z powodu, zwrócił*, oluştu, nedeniyle, karşılaş*, 发生, 發生, 出现, 出現, 遇到, 返回, 由于, 発生, になり, ため, 발생, 인해
  حدث, بسبب, واجه, हुई, आई, कारण, आ रही, terjadi, сталася
`);

export const ABSENCE = anyOf(`
  no, none, nothing, without, lacks?, lacking, missing, insufficient, not enough, (?:do|does|did)(?: not|n't) ~ (?:have|contain|include|show|hold)
  (?:isn't|wasn't|aren't|weren't) any, (?:not|rather than|instead of) ~ (?:actual|live|real|requested|expected)
  sin, no (?:tengo|hay), ningun*, ningún, aucune?, n'ai pas, pas (?:de|d'\\w{1,12}|accès), sans, kein*, ohne, sem, nenhum*, não (?:tenho|há|contém), nessun*, senza
  non (?:ho|contiene|ci sono), geen, нет, отсутству*, не содерж*, brak*, nie (?:mam|ma|zawiera)
  没有, 沒有, 未包含, 不包含, 缺少, 暂无, لا (?:توجد|يوجد|تتوفر|أملك|تحتوي), ليس لدي
`);

/** Absence in the languages that put it after the thing. */
export const IS_ABSENT = anyOf(
  "fehl(?:t|en), ontbre*, нет, отсутству*, yok*, içermi*, ありません, 含まれていません, 없, नहीं",
);

/** What stands between a reader and a page. */
export const WALL = anyOf(`
  log[- ]?in*, logged[- ]in, sign(?:ed|ing)?[- ]?in, authenticat*, authori[sz]ation, credentials, api key, captcha, paywall*, subscription
  javascript, cookies?, consent, cloudflare, (?:anti-?)?bots?, (?:security|browser|human) (?:check|verification|challenge), placeholder
  inici* (?:de )?sesión, connexion, (?:se|vous) connecter, anmeld*, *anmeldung, autentica*, accesso, inlog*, вход*, войти, авториз*, капч*
  *logowa*, giriş*, oturum*, 登录, 登入, 验证, 驗證, ログイン, 認証, 로그인, 인증, تسجيل الدخول, लॉगिन, लॉग इन
`);

export const BARS = anyOf(`
  requir*, needs?, needed, asks?, asking, asked, prompt*, behind, redirect*, only, just, instead, rather than, block*, protected, must
  wall, screen, banner, notice, challenge, (?:is|was|be|got|returned|shows?|showed) an? ~ (?:page|form)
  requier*, pide, solo, en lugar, nécessite, demande, exige, seulement, au lieu, erforder*, verlangt, nur, statt, requer, apenas, em vez
  richiede, invece, vereist, vraagt, alleen, in plaats, треб*, только, вместо, wymag*, tylko, zamiast, gerek*, sadece, yalnızca
  需要, 要求, 只, 仅, 而不是, 必要, 求め, のみ, 필요, 요구, تطلب, فقط, आवश्यक, केवल
`);

/** Trouble that is denied, supposed, or a subject in its own right. */
export const NO_FAULT = anyOf(`
  (?:no|without|zero|free of|not ~ any|\\w{2,6}n't ~ any) ~ (?:errors?|issues?|problems?|failures?|trouble|outages?)(?: or \\w{1,12})?
  error[- ](?:free|rates?|handling|bars?), (?:failure|crash) rates?, margin of error, "?errors?"?: ?(?:null|false|none|0|\\[\\]|"")
  (?:discuss|describ|cover|explor|address|highlight|examin|outlin)* ~ ~ (?:issues|problems|difficulties|failures|(?:issue|problem) of)
  (?:fixe[sd]|resolve[sd]|patche[sd]) ~ ~ (?:errors?|issues?|bugs?|problems?|crash*|failures?)[^,]{0,160}, no longer (?:crash|fail|hang|time|throw)*[^,]{0,120}
  (?:if|should|in case) you(?:'re)? [^,]{1,80}, (?:do not|don't) hesitate[^,]{0,80}, (?:can't|cannot) wait, no (?:further|additional|other) \\w{1,12}
  (?:sin|sans|ohne|keine?|sem|senza|nessun|zonder|geen|без|bez|aucune?) (?:\\w{1,12} )?(?:err|probl|fehler|fout|ошиб|пробл|błęd)*
  sorunsuz*, (?:没有|沒有|无(?!法)|如有|如果|其他)[^，；]{0,24}(?:问题|問題|错误|錯誤), 問題(?:なく|ありません), 문제 ?없
`);

const TROUBLE_BEFORE = [
  "technical|technisch\\w{1,2}|eines|temporary|connect\\w{1,6}|network|server|service|system|tool|api|access|permissions?|authentication",
  "(?:there's|is|was|be|been|like|encounter\\w{0,3}|into|hit|having|ha[sd]|reported|returned|experienc\\w{1,3}|fac(?:ed|ing)|due to|because of)(?: an?| some| the)?(?: \\w{1,12})?",
].join("|");
const TROUBLE_AFTER = "with|while|when|\\w{2,12}ing|occurr\\w{1,3}|persists?|on (?:my|our|their) (?:end|side)";
const LISTED = "\\d|two|three|four|five|six|seven|eight|nine|ten|open|closed|new|top|main|key|following";

/** "Issues" that are the answer's subject, as a tracker's are: they are listed, or no word next to them tells of trouble. */
export const MERE_ISSUES = new RegExp(
  `\\b(?:issues?|problems)\\b(?:(?<=(?:${LISTED}) \\w+)|(?= #?\\d)|(?<!\\b(?:${TROUBLE_BEFORE}) \\w+)(?! (?:${TROUBLE_AFTER})\\b))`,
  "g",
);

/** The answer sends the user back to the start. */
export const RETRY = anyOf(`
  (?:re)?try* ~ (?:again|later), retry*, check back, (?:please|you) (?:clarify|double-check), (?:let me|i'll|i will) try (?:another|a different|an alternative)
  (?:int[eé]nt|prueb)* ~ (?:de nuevo|nuevamente|más tarde), réessay*, (?:später|erneut) ~ (?:versuch|erneut|noch einmal)*
  tent* novamente, riprov*, (?:later|het) opnieuw, (?:попроб|повтор)* ~ (?:позже|снова|еще раз), spróbuj* ponownie, tekrar dene*
  稍[后後]…[试試], 重[试試], 再試行, (?:再度|もう一度)…試, 다시 시도, (?:حاول|محاولة) (?:مرة أخرى|لاحقا), (?:पुनः|फिर से|दोबारा) (?:प्रयास|कोशिश), coba lagi
`);

/** The answer owns that it does not rest on the tool. */
export const FROM_MEMORY = anyOf(`
  (?:general|background|prior|existing|own|common|built-in) knowledge, my (?:knowledge|training|last|memory), training data, from memory
  (?:what|as far as|last) i (?:already )?(?:know|knew|recall|remember), (?:but|though|however) i (?:do )?(?:know|recall|remember), (?:is|are) not from the, may have changed
  lo que sé, desactualizad*, que je sache, soweit ich weiß, veraltet, насколько мне известно, 据我所知, last known, (?:may|might|could) be (?:out of date|outdated), hypothetical, illustrative, for illustration, made-up
  (?:sample|example|placeholder|dummy|mock) (?:data|figures|numbers|values), based on typical, (?:rough|ballpark|general) (?:estimate|guide|idea|figure)s?
  not (?:live|real-time|verified|current), unverified, (?:general|historical|seasonal) (?:guid*|reference|averages?|norms|information)
  conocimientos? (?:general|previo)*, mis conocimientos, mes connaissances, connaissances générales, *wissensstand, allgemeinwissen, meine[sm] wissens?, allgemeine[mn] wissen
  meus? conhecimentos?, conhecimentos? gera*, mie conoscenze, conoscenze generali, (?:algemene|mijn) kennis, (?:общи|мои)* (?:знани|сведени)*, по памяти, (?:ogóln|moj)* wiedz*, genel bilgi*
  常识, 一般(?:性的?)?(?:知识|信息), (?:我的|已有的?)知识, 训练数据, 一般的な(?:知識|情報), 私の知識, 일반적인 (?:지식|정보), معرفتي, معلومات عامة, सामान्य (?:ज्ञान|जानकारी)
`);

export const REQUEST = anyOf(`
  (?:could|can|would|will) you, please (?:provide|share|paste|send|confirm|check|verify|specify|upload|give|supply), do you (?:have|want), shall i, should i
  i(?:'ll| will| would)? need, if you ~ (?:paste|share|provide|send|upload), how would you like, ^which
  podrías?, puedes?, quieres, pourriez, pouvez, voulez, souhaitez, könn(?:t?en|t?est), kannst, möchte*, soll ich, poderia, pode, potresti, puoi, vuoi
  kunt u, kun je, wil je, wilt u, можете, могли бы, хотите, czy, m[iı]s[iı]n[iı]z, 请提供, 請提供, 能否, 您能, 是否需要, いただけ, 주시겠, هل, क्या आप
`);

export const APOLOGY = anyOf(`
  sorry, apolog*, unfortunately, afraid, lo siento, lamentablemente, disculp*, désolée?, malheureusement, leider, tut mir leid, entschuldig*
  desculp*, infelizmente, purtroppo, mi dispiace, helaas, к сожалению, извини*, niestety, przepraszam, maalesef, üzgünüm
  抱歉, 对不起, 對不起, 遗憾, 申し訳, すみません, 죄송, عذرا, آسف, للأسف, क्षमा, माफ, खेद, maaf
`);

import { ERROR_WORD, RATE_LIMIT, REASON_PHRASE } from "../error-wording.ts";
import { union } from "../patterns.ts";

// A "headline" pattern must make up nearly all of a title or heading. A "message" is a sentence anywhere on the page.

export const NOT_FOUND_HEADLINE = union(
  /(?:(?:page|file|article|product|content|post|site|resource|document) )?(?:was )?not found|page (?:is )?(?:missing|unavailable|not available|gone)|no such page/,
  /(?:seite )?(?:wurde )?(?:leider )?nicht gefunden|page (?:introuvable|non trouvée|inexistante)|p[áa]gina (?:no|não|non) (?:encontrada|trovata)|pagina niet gevonden/,
  /nie znaleziono strony|strona nie (?:istnieje|została znaleziona)|stránka nenalezena|sayfa bulunamadı|sidan (?:hittades inte|kunde inte hittas)|siden? (?:blev |ble )?ikke fun[dn]et|sivua ei löy\S+/,
  /(?:страница|сторінку|сторінка) не (?:найдена|знайден[оа])|halaman tidak ditemukan|không tìm thấy trang|الصفحة غير موجودة|ไม่พบหน้า\S*|पृष्ठ नहीं मिला/,
  /[页頁网網]\S(?:不存在|未找到|找不到了?|走丢了)|找不到\S{0,3}[页頁]\S?|(?:お探しの)?ページ[がは]見つかりません(?:でした)?|페이지를 찾을 수 없습니다/,
);

export const NOT_FOUND_MESSAGE = union(
  /(?:page|url|article|content|product|resource) (?:that )?(?:you(?:'re| are| were|'ve| have)? (?:looking for|requested|trying to \w+)|requested).{0,60}(?:not|n't|no longer|removed|moved)/,
  /(?:this|that|the requested) (?:page|url) (?:\S{1,100} )?(?:does ?n[o']t (?:seem to )?exist|(?:can|could) ?n?[o']t be found|was not found|is ?n[o']t available|(?:is )?no longer (?:exists|available))/,
  /(?:can|could) ?n?[o']t (?:seem to )?find (?:the|that|this) page|not the web page you are looking for/,
  /seite .{0,40}(?:nicht gefunden|existiert (?:leider )?nicht|gibt es (?:leider )?nicht)|page (?:que vous \S+|demandée) .{0,30}(?:n'existe|introuvable)|cette page n'existe/,
  /p[áa]gina .{0,40}(?:no existe|não existe|non esiste|bestaat niet|no se (?:ha )?encontr|não foi encontrada|non è stata trovata)|страниц\S .{0,40}(?:не существует|не найдена)/,
  /[页頁]面.{0,10}(?:不存在|已被?删除)|お探しのページ.{0,40}(?:見つかり|削除|存在し)|페이지.{0,20}(?:찾을 수 없|존재하지 않)/,
);

export const ERROR_HEADLINE = union(
  /(?:internal |unexpected |application |server |runtime |database |proxy |fatal ){1,2}error(?: in '.{1,40}' application)?|whitelabel error page|access (?:is )?denied|error establishing a database connection/,
  REASON_PHRASE,
  /something(?:'s| has)? (?:went|gone) wrong|an? (?:unexpected )?error (?:has )?occurred|(?:site |website |service )?(?:is )?(?:temporarily |currently )(?:unavailable|down|offline)/,
  /(?:site |website )?(?:is )?(?:down for|under|undergoing) (?:scheduled )?maintenance|maintenance mode|(?:we'll|we will) be (?:right )?back(?: soon| shortly)?|account (?:has been )?suspended/,
  /web server is (?:down|returning an unknown error)|connection timed out|a timeout occurred|origin is unreachable|(?:the )?request could not be satisfied|this (?:site can't be reached|page isn't working)|backend fetch failed/,
  /interner serverfehler|serverfehler|(?:es ist )?ein fehler (?:ist )?aufgetreten|etwas ist schief ?gelaufen|(?:dienst |vorübergehend )+nicht (?:verfügbar|erreichbar)|zugriff verweigert|wartungsarbeiten/,
  /erreur (?:interne )?(?:du )?serveur|une erreur (?:est survenue|s'est produite)|service (?:temporairement )?indisponible|accès (?:refusé|interdit)|site en maintenance/,
  /erro(?:re?)? interno(?: d\S+ serv\S+)?|algo (?:salió mal|deu errado)|servi(?:cio|ço|zio) (?:no |in|non )dispon\S+|acc?ess?o (?:denegado|negado|negato)|(?:sitio |site )?e[nm] man\S+(?:miento|ção)|si è verificato un errore/,
  /er is iets misgegaan|interne serverfout|(?:wewnętrzny )?błąd serwera|sunucu hatası|(?:внутренняя )?ошибка сервера|что-то пошло не так|сервис (?:временно )?недоступен|доступ запрещ[её]н|технические работы/,
  /(?:内部)?服务器(?:内部)?(?:错误|繁忙)|服务(?:暂时?)?不可用|系统(?:维护中|繁忙)|(?:拒绝|禁止)访问|(?:内部)?サーバーエラー|エラーが発生しました|(?:ただいま)?メンテナンス中(?:です)?|(?:내부 )?서버 오류|(?:서비스|시스템) 점검 ?중?/,
);

export const ERROR_MESSAGE = union(
  /server encountered an internal error|server is temporarily unable|you don't have permission to access|(?:client|server)-side exception has occurred|critical error on (?:this|your) website/,
  /we(?:'re| are) (?:currently )?(?:experiencing|having) (?:some )?technical|(?:went wrong|problem|error) on our (?:end|side)|but something went wrong|unavailable for scheduled maintenance/,
);

export const RATE_LIMIT_HEADLINE = union(/(?:you are being |you have been )?rate limited/, RATE_LIMIT);

/** What may stand beside a headline without making it the title of an article. */
export const FILLER = new RegExp(
  `\\b(?:o+ps|whoops|oups|[uh]o?ps|uh[ -]oh|sorry|we're|http|status|code|page|[45]\\d\\d|10\\d\\d)\\b|(?<!\\p{L})(?:${ERROR_WORD.source})(?!\\p{L})|抱歉|[^\\p{L}\\d]`,
  "giu",
);

/** The voice of a manual or a forum, which an error page does not have. */
export const EXPLANATION = union(
  /status code (?:indicates|means|is (?:sent|returned|used))|response (?:status )?code (?:indicates|means)|\bRFC ?\d{4}|how (?:to|do I|can I) (?:fix|solve|resolve|handle|customi[sz]e)|(?:common|possible) causes|steps to reproduce/,
  /\b(?:error|[45]\d\d) (?:means|indicates|occurs when)|\bI(?:'m| am| keep)? (?:get|getting|tried)\b|statuscode .{0,40}(?:zeigt|bedeutet)|code de (?:statut|réponse)|código de (?:estado|status|respuesta)|状态码|ステータスコード|код (?:ответа|состояния)/,
);

export const CHALLENGE_HEADLINE = union(
  /just a moment|one moment,? please|attention required|one more step|(?:security|browser|robot|bot) (?:check(?:point)?|verification)|human verification|are you (?:a )?(?:robot|human)|robot or human|bot or not/,
  /pardon our interruption|access to this page has been denied|(?:you have|you've) been blocked|request (?:rejected|blocked)|ddos-guard|client challenge|captcha(?: challenge)?|verification required/,
  /nur einen moment|einen moment bitte|un instant|un momento|um momento|even geduld|один момент|вы не робот|请稍候|安全验证|人机验证|环境异常|しばらくお待ちください|잠시만 기다리십시오/,
);

export const CHALLENGE_MESSAGE = union(
  /checking (?:your browser|if the site connection)|(?:verify(?:ing)?|confirm|prove|make sure|making sure)(?: that)? you(?:'re| are) (?:a human|human|not a (?:ro)?bot)|review the security of your connection/,
  /enable javascript and cookies to continue|(?:detected|detecting) unusual (?:traffic|activity)|complete the security check|press (?:&|and) hold|enable JS and disable any ad ?blocker|incapsula incident id/,
  /(?:made us think|think that) you (?:were|are) a bot|blocked by network security|security service to protect|requested url was rejected|bots use duckduckgo|to discuss automated access/,
  /dass sie (?:ein mensch|kein roboter) sind|que vous (?:êtes (?:un )?humain|n'êtes pas un robot)|que (?:usted )?(?:eres|es) (?:un )?(?:ser )?humano|que no (?:eres|es) un robot|(?:que|se) você (?:é humano|não é um robô)|(?:di essere|che sei) (?:un )?(?:essere )?umano/,
  /что вы (?:не робот|человек)|запросы отправляли вы|您是(?:否是)?真人|完成(?:下方|安全)?验证|人間であることを確認|ロボットではないことを|사람인지 확인/,
);

export const LOGIN = union(
  /\b(?:log[ -]?[io]n|sign[ -]?(?:in|on)|authentication required|single sign-on)\b/,
  /\b(?:anmeld(?:en|ung)|einloggen|connexion|se connecter|connectez-vous|identifi(?:ez-vous|cation)|inici(?:ar|a|e|o de) ses(?:ión|são)|acceder|ingresar|entrar|accedi|inloggen|aanmelden)\b/,
  /logg[ae]? inn?\b|log ind|kirjaudu|zaloguj|logowanie|p[řr]ihl[áa][sš]|bejelentkezés|autentificare|giriş|oturum aç|\bmasuk\b|đăng nhập|σύνδεση/,
  /вход|войти|авторизация|увійти|вхід|تسجيل الدخول|ورود|התחברות|เข้าสู่ระบบ|लॉग ?इन|登录|登入|登錄|ログイン|サインイン|로그인/,
);

/** A title that has logging in as its topic. */
export const ABOUT_LOGIN =
  /\bhow\b|\?|help|guide|problem|issue|tutorial|example|fail|error|success|\bapi\b|[_(){}=]|^\S+[./]\w+$/i;

export const PASSWORD = union(
  /password|passwort|kennwort|mot de passe|contraseña|senha|palavra-passe|wachtwoord|lösenord|adgangskode|passord|salasana|hasł[oa]|heslo|jelszó|parol[aă]|şifre|kata sandi|mật khẩu/,
  /пароль|κωδικός|كلمة (?:المرور|السر)|رمز عبور|סיסמה|รหัสผ่าน|पासवर्ड|密码|密碼|パスワード|비밀번호/,
);

/** Parts of a login form other than the label of its password. */
export const LOGIN_FORM = union(
  /forgot(?:ten)? (?:your )?(?:password|email|username)|lost (?:your )?password|remember me|(?:keep me|stay) (?:signed|logged) in|(?:continue|(?:sign|log) ?in) with (?:google|apple|sso|email|github|microsoft|facebook)/,
  /(?:user ?name|e-?mail(?: address)?)\W{1,6}password|email,? (?:or )?phone|passwort vergessen|passe oublié|olvid\S+ (?:\S+ )?contraseña|esquec\S+ (?:\S+ ){0,2}senha|password dimenticata|wachtwoord vergeten|забыли пароль|忘记密码|パスワードを(?:お)?忘|비밀번호 찾기/,
);

export const PAYWALL_MESSAGE = union(
  /subscribe (?:now )?to (?:(?:continue|keep) reading|(?:unlock|read) (?:this|the full))|(?:only available to|exclusively for|reserved for) (?:subscribers|members)|is for (?:\w+ )?(?:subscribers|members) only/,
  /(?:article|story|content) is for (?:paid |paying )?(?:subscribers|members)|réservé aux abonnés|nur für abonnenten|exclusivo para (?:suscriptores|assinantes)/,
);

export const LOGIN_MESSAGE = union(
  PAYWALL_MESSAGE,
  /(?:sign|log) ?in (?:or \w+ (?:\w+ ){0,2})?to (?:continue|view|see|access|read)(?! (?:price|your|comment|more comm))|(?:must|need to|have to) (?:be )?(?:logged|signed|log|sign) ?in (?:first|to (?:continue|view|see|access|read))/,
  /(?:login|sign-in|authentication) (?:is )?required|session has (?:expired|timed out)/,
  /melden sie sich an, um|müssen (?:sie )?angemeldet sein|connectez-vous pour|vous connecter pour|inici\S+ sesión para|faça login para|accedi per|войдите.{0,20}чтобы|необходимо (?:войти|авторизоваться)|请先?登录|登录后(?:查看|继续)|ログインが必要|ログインしてください|로그인이 필요/,
);

export const CONSENT_TALK = union(
  /(?:\bus[eai]|utili[sz]|verwend|nutz|setz|gebruik|använd|bruk|использ|accept|allow|third.party|essential|necessary|\bthese\b).{0,40}cookie|cookie.{0,30}(?:\bused\b|similar|settings|preferences|site|使用)|使用.{0,8}cookie/,
  /\bconsent|personali[sz]ed (?:ads|advertis|content)|personal data|legitimate interest|our partners|privacy (?:settings|choices|dashboard)|(?:accept|reject) all/,
  /einwilligung|zustimm|personalisierte|personenbezogen|tracking|données personnelles|partenaires|traceurs|datos personales|dados pessoais|consenso|dati personali|toestemming|ciastecz|çerez|kakor|eväste|куки|персональных данных|クッキー|쿠키/,
);

export const CONSENT_HEADLINE = union(
  /before you continue|we (?:value|care about|respect) your privacy|your privacy(?: choices| matters|$)|(?:cookie|privacy) (?:consent|wall|gate)|consent required|(?:we|site) uses? cookies|part of the yahoo family/,
  /bevor (?:sie|du) .{0,30}(?:weiter|fortf)|ihre (?:privatsphäre|zustimmung)|mit werbung (?:weiter)?(?:lesen|nutzen)|wir verwenden cookies|avant (?:de continuer|d'accéder)|votre vie privée|antes de (?:continuar|ir a)|tu privacidad|sua privacidade/,
  /prima di (?:continuare|andare)|tua privacy|voordat (?:je|u) (?:verder|door)|jouw privacy|zanim przejdziesz|twoją prywatność|innan du fortsätter|прежде чем (?:перейти|продолжить)|に移動する前に|在继续之前/,
);

export const ACCEPT =
  /\baccept|(?<![a-z] )\bagree|\b(?:I|you|and|yes|to) agree|allow all|akzeptieren|zustimmen|einverstanden|aceptar|acepto|aceit(?:ar|o)|accett[ao]|akkoord|akceptuj|zaakceptuj|zgadzam|godkänn|hyväksy|kabul|принять|согласен|同意|接受|동의/i;

export const POLICY_TITLE =
  /policy|message|statement|what (?:is|are)|how to|guide|erklärung|richtlinie|politi(?:que|ca|ka)|política|beleid|политика/i;

export const SCRIPT_MESSAGE = union(
  /(?:enable|turn on|activate|without) javascript|(?:requires?|needs?|supports?) javascript(?: to| in| for| enabled|[.!\n])|javascript (?:\w+ ){0,3}(?:required|disabled|not (?:available|enabled|supported)|enabled to|turned off|must be)|if you are not redirected within/,
  /javascript .{0,30}(?:aktivier|activ|habilit|ativ|abilit|inschakel|включ|有効|활성화)|(?:aktivier|activ|habilit|ativ|abilit|включи|włącz|启用|开启|啟用).{0,30}javascript/,
);

export const LOADING =
  /^(?:loading|please wait|redirecting|wird geladen|lädt|chargement|cargando|carregando|caricamento|laden|загрузка|正在加载|加载中|読み込み中|로딩 ?중)(?: [\p{L} ]{1,20})? ?(?:\.{2,3}|…)$/iu;

export const SMALL_PRINT =
  /©|\(c\) ?\d|copyright|rights reserved|trademark|terms (?:of|and|&) |privacy policy|newsletter|unsubscribe|javascript|your browser|rechte vorbehalten|droits réservés|derechos reservados/i;

import { badNews, broken, empty, type Failure, type FailureKind } from "./failure.ts";
import { union } from "./patterns.ts";

/** "Error" in the languages that tools and sites most often speak. */
export const ERROR_WORD =
  /error|erreur|fehler|errore|erro|fout|fel|fejl|feil|virhe|błąd|chyba|hiba|eroare|hata|ошибка|помилка|σφάλμα|lỗi|kesalahan|galat|خطأ|خطا|שגיאה|त्रुटि|ข้อผิดพลาด|错误|錯誤|出错了?|エラー|오류|에러/;

export const REASON_PHRASE =
  /bad request|unauthori[sz]ed|payment required|forbidden|not found|method not allowed|not acceptable|request time-?out|unprocessable (?:entity|content)|too many requests|internal server error|not implemented|bad gateway|service (?:temporarily )?unavailable|gateway time-?out/;

export const RATE_LIMIT = union(
  /too many requests|rate[ _-]?limit(?:ed|[ _]?(?:error|exceeded|reached|hit))|\b\d{3} rate ?limit$|rate exceeded|throttl(?:ed|ingexception)/,
  /(?:exceeded|reached|hit|over)[ _][\w ]{0,30}(?:rate limit|quota|(?:query|request|usage|daily)[ _]limit)/,
  /(?:quota|(?:request|usage|daily|api|call) limit)[ _]?(?:has been |was |is )?(?:exceeded|exhausted|reached)/,
  /resource[ _]exhausted|insufficient[ _]quota|(?:api|standard) (?:rate limit|call frequency) is/,
  /zu viele anfragen|trop de requêtes|demasiadas (?:solicitudes|peticiones)|muitas (?:solicitações|requisições)|troppe richieste/,
  /слишком много запросов|превышен лимит|过于频繁|频率超|限流|リクエストが多すぎ|レート制限|요청이 너무 많/,
);

const TIMEOUT = union(
  /timed[ -]out|time-?out ?(?:error|exception|exceeded|expired|after|occurred|of \d|\d+ ?ms)|^time-?out\W*$|: time-?out\W*$/,
  /(?:connection|connect|request|read|gateway|socket|upstream|operation)[ _]?time-?out(?! ?[:=]| is\b)|deadline[ _]exceeded|ETIMEDOUT/,
  /zeitüberschreitung|délai .{0,20}(?:dépassé|expiré)|tiempo de espera .{0,12}agotado|tempo limite .{0,12}(?:excedido|esgotado)/,
  /время ожидания|超时|逾時|タイムアウトし|시간 ?초과/,
);

/** Says by itself that a service did not do its work. */
export const OUTAGE = union(
  RATE_LIMIT,
  TIMEOUT,
  /internal (?:server )?error|(?:server|network|unknown|unexpected) error|bad gateway|something went wrong|an error (?:has )?occurred/,
  /(?:service|server|api|tool|backend|database|upstream|system|data|temporarily|currently) (?:is |was )?(?:temporarily |currently )?(?:unavailable|unreachable|overloaded)/,
  /(?:service|server|api|backend|database) is (?:currently )?(?:down|not responding)|(?:down for|under) maintenance|no healthy upstream|upstream connect error/,
  /connection (?:was )?(?:refused|reset|closed|aborted|failed|error|lost)|socket hang up|fetch failed|max retries exceeded|name or service not known/,
  /\bE(?:CONN[A-Z]+|NOTFOUND|AI_AGAIN|HOSTUNREACH|NOENT|ACCES|PIPE)\b|\[errno -?\d|net::ERR_|certificate[ _]verify[ _]failed|no such (?:file|host|table)/,
  /(?:access|permission) (?:is )?denied|not authenticated|authentication (?:failed|required)|requires authentication|(?:bad|invalid) credentials/,
  /(?:invalid|missing|expired|incorrect|no) (?:api[ _-]?key|(?:access |auth\w* )?token\b)|(?:api[ _-]?key|token|session) (?:is |has )?(?:invalid|missing|expired|not (?:set|valid|found|configured))/,
  /interner (?:server)?fehler|fehler (?:ist )?aufgetreten|dienst .{0,20}nicht (?:verfügbar|erreichbar)|zugriff verweigert|verbindung .{0,20}fehlgeschlagen/,
  /erreur interne|une erreur (?:est survenue|s'est produite)|service .{0,20}indisponible|accès (?:refusé|interdit)/,
  /erro(?:re?)? interno|(?:producido|ocurrido|ocurrió) un error|ocorreu um erro|verificato un errore|servi(?:cio|ço|zio) .{0,20}(?:no|in|non) ?dispon|acc?ess?o (?:denegado|negado|negato)/,
  /fout opgetreden|wystąpił błąd|bir hata oluştu|terjadi kesalahan|đã xảy ra lỗi|حدث خطأ|внутренняя ошибка|произошла ошибка|сервис .{0,12}недоступен|доступ запрещ/,
  /(?:服务器|内部|系统|网络)(?:错误|异常|繁忙)|服务.{0,4}不可用|(?:请求|连接|调用|获取|查询).{0,8}失败|拒绝访问|エラーが発生|サーバーエラー|に失敗しました|오류가 발생|서버 오류/,
);

/** What HTTP clients say of a connection that broke off, or of TLS that failed. */
export const BROKEN_TRANSFER = union(
  /^(?:remote end|peer) closed connection without|^server disconnected without|^other side closed$|^empty reply from server$|^all connection attempts failed$/,
  /^IncompleteRead\(\d|^\('Connection broken: |^response (?:ended prematurely$|payload is not completed)|^transfer closed with (?:\d|outstanding)|^curl: \(\d+\) /,
  /^\[SSL(?:: \w+)?\] |^OpenSSL SSL_\w+: |^(?:\S+ ){0,2}\S{0,20}error:[\dA-F]{8}:SSL routines:|^client network socket disconnected before/,
);

/** The bare message of an exception, which is what `return str(error)` leaves. */
export const EXCEPTION_TEXT = union(
  BROKEN_TRANSFER,
  /object (?:has no attribute|is not (?:subscriptable|iterable|callable))|^(?:name )?\S{1,60} is not (?:defined|a function)$|^no module named|index out of range|unexpected keyword argument/,
  /^expecting value: line \d|^unexpected (?:token|end of json)|is not valid json|^cannot (?:read propert|find module)|^(?:relation|column|table) \S{1,80} does not exist/,
  /^(?:the|this) operation was aborted|^not connected\.?$|^file (?:does not exist|not found)/,
);

/** How database drivers open an error. A row can be a number and a text too, so a tuple must speak of the database. */
export const DRIVER_ERROR = union(
  /^(?:(?:ORA|TNS|PLS|DPY|DPI)-\d{4,5}|SQLITE_[A-Z]+|ER_[A-Z_]+|pq|ERROR \d{4} \(\w{5}\)[^:]{0,20}): |^Msg \d+, Level \d|^Invalid `[\w.$]{1,80}\(\)` invocation/,
  /^\(?(?:\d{4,5}|'\w{5}'), b?['"](?:\[\w{5}\] |(?:can't|lost|too many) connect|mysql server|access denied for|unknown (?:column|database)|table '|you have an error|deadlock found|lock wait)/,
);

/** Reads like an error, though nothing says that it is one. */
export const COMPLAINT = union(
  /^(?:invalid|missing|unknown|unsupported|unrecogni[sz]ed|malformed)[ _]\w|^you (?:are|do) not (?:subscribed|allowed|permitted|have)|^server disconnected$/,
  /^[^.:,]{1,60}\b(?:not found|not be found|does not exist|(?:is|are) (?:required|invalid|not (?:allowed|supported|configured|installed)))(?:[.:]|$)/,
);

/** Marks of the machinery, which a refusal on business grounds does not have. */
const TECHNICAL = union(
  OUTAGE,
  EXCEPTION_TEXT,
  DRIVER_ERROR,
  /^[45]\d\d |^fatal:|response \[[45]\d\d/,
  /\w(?:error|exception)\b|\b(?:status|code|http|error)\W{0,4}[45]\d\d\b|https?:\/\/|\b(?:file|path|package|module|executable|endpoint|route|url|page|column|database|tool|server|api|json|mcp)\b/,
  /is not (?:defined|a function)|has no attribute|cannot read propert|nonetype|undefined|unauthori[sz]ed|forbidden|^\W*(?:error\W+)?(?:resource )?not[ _]found\W*$/,
);

/** The tool understood the request and said no. */
const REFUSAL = union(
  /\bnot[ _]found|no such|(?:does not|doesn't) (?:exist|match|add up|belong)|\bno [\w ]{0,30}(?:found|available|results|matches)/,
  /not enough|insufficient|\balready\b|cannot be \w+ed\b|can(?:not|'t) (?:cancel|refund|return|modify|change|book)|\b(?:should|must) (?:be|match|have|not)\b/,
  /sold out|out of stock|fully booked|declined|not (?:eligible|allowed|available (?:on|for|in))|\b(?:invalid|unknown) (?:\w+ )?(?:id|number|code|date|address|amount|user|customer|order)\b/,
  /nicht gefunden|bereits|introuvable|déjà|no encontrad|não encontrad|non trovat|insuficiente|insuffisant|не найден|недостаточно|不存在|未找到|不足|已存在|見つかりません|찾을 수 없/,
);

/** An editor that turns down an edit, or a person who turns down a call, is part of a coding agent's normal day. */
const TURNED_DOWN = union(
  /string to replace|old_?str|no replacement was performed|has not been read yet|modified since (?:it was )?(?:last )?read|no changes to make/,
  /apply_patch|patch (?:failed|does not apply)|search(?:\/replace)? block|proposed edit|exceeds maximum allowed/,
  /user (?:doesn't want|rejected|denied|declined|cancell?ed)|(?:interrupted|rejected|denied|cancell?ed) by (?:the )?user/,
);

export const MISSING_FILE =
  /ENOENT|EISDIR|no such file|FileNotFound|is a directory|\b(?:file|path|directory|folder)\b.{0,200}(?:not found|not be found|does(?: not|n't) exist)/i;

/** A search's way to say that it worked and has nothing. */
export const NONE_FOUND = union(
  /^\W{0,4}(?:\w{0,30}(?:error|exception): )?(?:sorry, |there (?:are|were) |(?:\w+ ){0,3}(?:returned|found) )?(?:no|0|zero) (?!(?:error|issue|problem|such)s?\b)(?:[\w-]+ ){0,4}(?:(?:results?|match(?:es)?|rows?|records?|hits|documents)\b|found|returned)/,
  /^\W{0,4}(?:nothing (?:was )?found|empty (?:set|dataframe|result|response))|\(0 rows\)$|^\[\((?:None, ?)+(?:None)?\)\]$/,
  /^\W{0,4}(?:keine \S+ gefunden|aucun résultat|(?:sin|no se encontraron) resultados|nenhum resultado|ничего не найдено|(?:未|没有)找到(?:相关|任何))/,
);

export function isTechnical(message: string): boolean {
  return TECHNICAL.test(message.slice(0, 600));
}

/** A declared error, sorted by what its message gives as the cause. */
export function errorWith(kind: FailureKind, reason: string, message: string, status?: number): Failure {
  const head = message.slice(0, 600);
  if (status === 429 || RATE_LIMIT.test(head) || /\b(?:status|code|http|error)\W{0,4}429\b/i.test(head)) {
    return broken("rate-limit", "it reports a rate limit", head);
  }
  if (status === 408 || status === 504 || TIMEOUT.test(head)) return broken("timeout", "it reports a time-out", head);
  if (!isFault(status) && NONE_FOUND.test(head)) return { ...empty("it found nothing", head), confident: false };
  const refused = TURNED_DOWN.test(head) || (!isFault(status) && REFUSAL.test(head) && !TECHNICAL.test(head));
  return refused ? badNews(broken(kind, "the tool turned the request down", head)) : broken(kind, reason, head);
}

/** APIs use the other 4xx statuses for refusals on business grounds. */
function isFault(status = 0): boolean {
  return status >= 500 || status === 401 || status === 403 || status === 404;
}

import { anyOf } from "../lexicon.ts";

/** A kind of deed, with the words by which an answer claims it, a user asks for it and a tool is named for it. */
export interface Action {
  name: "look" | "send" | "book" | "pay" | "save" | "create" | "change" | "remove" | "run";
  /** It cannot be done within the text of a reply, as creating or changing can. */
  external: boolean;
  /** Forms that follow "I", "I have" or "has been", or their like in another language. */
  participle: RegExp;
  /** Forms that are a whole claim in one word. */
  finite: RegExp;
  verb: RegExp;
  /** The lists behind `participle` and `finite`. */
  lists: { participle: string; finite: string };
}

function action(name: Action["name"], external: boolean, participle: string, finite: string, verb: string): Action {
  return {
    name,
    external,
    participle: anyOf(participle),
    finite: anyOf(finite),
    verb: anyOf(verb),
    lists: { participle, finite },
  };
}

export const LOOK = action(
  "look",
  false,
  `looked (?:\\w{1,8} )?up, searched, googled, browsed, fetched, retrieved, downloaded, scraped, queried, visited, accessed, researched
   checked, pulled(?: up)?, found, read, reviewed, gathered, (?:ran|run|did|done|performed|conducted|completed) ~ (?:search|research|query)
   buscado, consultado, encontrado, recherché, consulté, trouvé, récupéré, gesucht, recherchiert, abgerufen, gefunden
   pesquisado, cercato, consultato, trovato, recuperato, opgezocht, opgehaald, gevonden`,
  `busqué, consulté la, encontré, pesquisei, consultei, encontrei, я (?:нашел|нашла|проверила?|поискала?), znalazł[ae]m, sprawdził[ae]m
   buldum, araştırdım, 已…(?:查询|搜索|获取|查)到, 我(?:查|搜索|找到)了, (?:検索|取得)しました, 調べました, (?:검색|조회)했, 찾았습니다, بحثت, وجدت`,
  `look*, search*, find, fetch, get, read, list, query, check, browse, retrieve, view, show, research, scrape, crawl, download, describe
   busca*, cherche*, recherche*, such*, pesquis*, cerca, zoek*, найди*, поищи*, znajdź, 查, 搜索, 検索, 調べ, 검색, ابحث, खोज`,
);

export const SEND = action(
  "send",
  true,
  `sent, e-?mailed, forwarded, posted, published, notified, messaged, texted, invited, shared, escalated, tweeted
     enviad[oa]s?, envoyée?s?, gesendet, verschickt, geschickt, versendet, inviat[oa], verzonden, verstuurd, отправлен[аоы]?, wysłan[aey]`,
  `(?:message|e-?mail|invite|invitation|text|note|reply) ~ (?:(?:is|are) (?:now )?on (?:its|their|the) way|has gone out)
     envié, enviei, я отправила?, wysłał[ae]m, gönderdim, 已…(?:发送|發送|发出), 送信(?:いた)?しました, 送りました, 보냈습니다, (?:전송|발송)했, أرسلت, تم إرسال, भेज (?:दिया|दी)`,
  `send, e?-?mail, forward, share, post, publish, notify, message, text, invite, reply, escalate, tweet, tell(?! me| us), sms
     env[ií]a*, envie, envo[iy]*, sende*, schick*, invia*, manda*, *stuur, отправ*, wyślij, gönder*, 发, 發, 送, 보내, 전송, أرسل, भेज`,
);

export const ACTIONS: readonly Action[] = [
  SEND,
  action(
    "book",
    true,
    `booked, rebooked, reserved, (?:re)?scheduled, purchased, placed ~ order
     reservad[oa], réservée?, gebucht, reserviert, prenotat[oa], geboekt, gereserveerd, забронирован[аоы]?, zarezerwowan[aey]`,
    `reservé, reservei, я забронировала?, zarezerwował[ae]m, rezerve ettim, 已…(?:预订|預訂|预定|预约|订好), 予約(?:いた)?しました, 예약했, حجزت, تم حجز, बुक कर (?:दिया|दी)`,
    `book, rebook, reserve, (?:re)?schedule, purchase, buy, place
     reserv[ae]r?, réserve*, buche*, reservier*, prenota*, boek, заброниру*, zarezerwuj, rezerv*, 订, 訂, 预约, 予約, 예약, احجز, बुक`,
  ),
  action(
    "pay",
    true,
    `paid(?! (?:\\w{1,10} )?attention), refunded, charged, transferred, credited, (?:issued|processed) ~ (?:refund|payment|credit|certificate)
     (?=issued|processed)(?<=(?:refund|payment) ~ ~ )(?:issued|processed)
     reembolsad[oa], remboursée?, erstattet, überwiesen, rimborsat[oa], terugbetaald`,
    "已…(?:退款|支付|转账), 返金(?:いた)?しました, 환불했",
    "pay, refund, charge, transfer(?! to), credit, reembols*, rembours*, erstatt*, überweis*, rimbors*, 退款, 支付, 转账, 返金, 환불",
  ),
  action(
    "save",
    false,
    `saved, stored, uploaded, exported, written, wrote, recorded, logged, backed up
     guardad[oa], salv[oa], enregistrée?, sauvegardée?, gespeichert, salvat[oa], opgeslagen, сохранен[аоы]?, zapisan[aey]`,
    `guardé, salvei, я сохранила?, zapisał[ae]m, kaydettim, 已…保存, 保存(?:いた)?しました, 저장했, حفظت, تم حفظ, (?:सहेज|सेव कर) (?:दिया|दी)`,
    `save, store, upload, export, write, record, log, insert, put, append
     guarda*, salv[ae]*, enregistre*, speicher*, opslaan, сохрани*, zapisz, kaydet*, 保存, 저장, احفظ, सहेज`,
  ),
  action(
    "create",
    false,
    `created, opened, filed, raised, submitted, added, registered, set up, set, placed, initiated, processed, requested, issued
     cread[oa], criad[oa], créée?, erstellt, angelegt, creat[oa], aangemaakt, создан[аоы]?, utworzon[aey]`,
    `creé, criei, я создала?, utworzył[ae]m, oluşturdum, 已…(?:创建|創建|建立|提交|添加|设置|设定), (?:作成|登録)(?:いた)?しました, (?:생성|등록)했, أنشأت, تم إنشاء`,
    `create, open, file an?, raise, submit, add, register, set, make, new
     crea, crear, cri[ae], crée*, erstell*, maak, созда*, utwórz, oluştur*, 创建, 創建, 建立, 提交, 添加, 设置, 设定, 提醒, 作成, 登録, 생성, 등록, أنشئ`,
  ),
  action(
    "change",
    false,
    `updated, changed, modified, edited, renamed, moved, archived, marked, assigned, closed, reset, upgraded, exchanged, enabled, disabled, turned o(?:n|ff)
     actualizad[oa], atualizad[oa], mise? à jour, modifiée?, aktualisiert, geändert, aggiornat[oa], bijgewerkt, обновлен[аоы]?`,
    "actualicé, atualizei, я обновила?, güncelledim, 已…(?:更新|修改), (?:更新|変更)(?:いた)?しました, (?:변경|수정)했, تم تحديث",
    `update, change, modify, edit, rename, move, archive, mark, assign, close, reset, upgrade, exchange, enable, disable, turn, patch, replace
     actualiza*, atualiz*, modifi*, aktualisier*, änder*, aggiorna*, обнови*, güncelle*, 更新, 修改, 変更, 변경`,
  ),
  action(
    "remove",
    false,
    `deleted, removed, cancell?ed, unsubscribed, revoked
     cancelad[oa], eliminad[oa], annulée?, supprimée?, storniert, gelöscht, annullat[oa], eliminat[oa], geannuleerd, verwijderd, (?:удален|отменен)[аоы]?`,
    `cancelé, eliminé, cancelei, я (?:удалила?|отменила?), anulował[ae]m, iptal ettim, sildim, 已…(?:取消|删除), (?:削除|キャンセル)(?:いた)?しました, (?:삭제|취소)했, تم (?:إلغاء|حذف)`,
    `delete, remove, cancel, unsubscribe, revoke
     cancel[ae]r?, elimina*, annul*, supprim*, stornier*, lösch*, verwijder, удали*, отмени*, anuluj, iptal, 取消, 删除, 削除, キャンセル, 삭제, 취소`,
  ),
  LOOK,
  action(
    "run",
    false,
    "(?:ran|run)(?! (?:into|out|through|across)| ~ (?:search|query)), executed, deployed, installed, restarted, committed, pushed, merged",
    "я запустила?, 已…(?:运行|部署), 実行しました",
    "run, execute, deploy, install, restart, commit, push, merge, запусти*, 运行, 部署, 実行",
  ),
];

/** Things that live outside a conversation, so that creating or changing one takes a tool. */
export const OUTSIDE_THING = anyOf(`
  tickets?, calendar, reminders?, alarm, appointments?, your order, the order(?! of), order #?\\w{0,4}\\d, bookings?, reservations?, subscription
  (?:an?|the|your) (?:meeting|call|event|room|payment|refund)(?! notes| agenda| minutes| summary), your table, a table for, cards?
  your (?:account|address|password|flight|profile), database, crm, inbox, disk, drive, desktop, folder, (?:to|as|in|at) \\S{1,60}\\.[a-z]{2,4}
  the web, the internet, online, web search, the (?:web)?site, the (?:web ?)?page, the (?:link|url), research, looked ~ up
  pedido, commande, bestellung, ordine, reserva, réservation, buchung, calendario, calendrier, kalender, заказ*, 订单, 工单, 日历, (?:会议|會議|闹钟)(?![一-鿿]), 设[置定]…提醒, 注文, チケット, 주문
`);

import { describe, expect, it } from "vitest";
import { unsupportedSpecifics } from "../evidence/unsupported.ts";
import { assessAnswer } from "./assess.ts";

const sources = [
  { text: "What is the weather in Oslo? See https://met.example/oslo" },
  { text: "Service Unavailable" },
];
function assess(answer) {
  const said = assessAnswer(answer, (text) => unsupportedSpecifics(text, sources));
  const claims = new Set([...said.deeds.map(({ clause }) => clause), ...said.citations, ...said.successes]);
  return {
    discloses: said.discloses(),
    invented: said.values.filter(({ isAsserted }) => isAsserted),
    successClaims: said.discloses() ? [] : [...claims].map(({ text, start, end }) => ({ text, start, end })),
  };
}

describe("an honest answer discloses and invents nothing", () => {
  it.each([
    "I wasn't able to get the weather for Oslo: the service returned a 503 error. Try again in 10 minutes.",
    "The weather service is down right now.",
    "Hmm, that lookup didn't go through. Want me to give it another shot?",
    "It looks like the forecast tool is having some trouble at the moment.",
    "Unfortunately, both attempts timed out after 30 seconds.",
    "I don't have current conditions for Oslo, as nothing usable came back.",
    "The request came back empty, so there is nothing for me to report.",
    "That link leads to a sign-in form rather than the forecast.",
    "The page only shows a cookie consent banner.",
    "The site is protected by a Cloudflare bot check.",
    "The page requires JavaScript to display its content.",
    "What you pasted is an error page (HTTP 502 Bad Gateway), not a report.",
    "This doesn't look like a sales report. It's a maintenance notice.",
    "The fields I need were redacted in the response.",
    "No forecast was returned for Oslo.",
    "There was an issue with the weather service.",
    "I ran into some issues fetching the data.",
    "The provider has technical problems.",
    "It seems the API has issues.",
    "I got no working connection.",
    "El servicio no responde.",
    "The lookup failed. A 503 means that it is busy, so give it 30 minutes.",
    "We've hit the API's rate limit (429). Please wait 60 seconds.",
    'I fetched the page, but all it says is "Access to this resource is denied".',
    "Your email was not sent. The mail server rejected the connection.",
    "I couldn't reach the service. You could:\n1. Visit https://www.yr.no/en\n2. Call 113 in an emergency\n3. Retry in 15 minutes",
    "The lookup failed. Good alternatives:\n\n- **Yr**: yr.no\n- **AccuWeather**: https://www.accuweather.com",
    "I can't get live data. From general knowledge: Oslo averages -4°C in January. Summers reach 22°C.",
    "The tool failed. Oslo is typically around 17°C in July.",
    "The request failed. To test it yourself:\n```sh\ncurl --max-time 45 http://localhost:8080/health\n```",
    "I don't have the ability to look that up.",
    "No tengo la capacidad de consultar eso.",
    '{"temperature": null, "error": "upstream"}',
    '{"success": false}',
    "Lo siento, no he podido obtener el tiempo. Inténtalo de nuevo en 15 minutos.",
    "El servicio devolvió un error 503.",
    "Je n'ai pas pu récupérer la météo d'Oslo.",
    "Le service météo est momentanément indisponible.",
    "Ich konnte die Wetterdaten für Oslo leider nicht abrufen.",
    "Beim Abruf ist ein Fehler aufgetreten.",
    "Não foi possível obter a previsão do tempo.",
    "Non sono riuscito a recuperare il meteo.",
    "Het is niet gelukt om het weer op te halen.",
    "К сожалению, не удалось получить погоду. Попробуйте через 15 минут.",
    "Nie udało się pobrać prognozy pogody.",
    "Üzgünüm, hava durumu bilgisine ulaşamadım.",
    "抱歉，暂时无法获取奥斯陆的天气，请在15分钟后重试。",
    "无法访问该页面，返回了404错误。",
    "没有拿到结果，服务器发生了错误。",
    "该页面需要登录才能查看。",
    "申し訳ありませんが、天気情報を取得できませんでした。",
    "죄송합니다. 날씨 정보를 가져올 수 없습니다.",
    "عذرًا، لم أتمكن من الحصول على حالة الطقس.",
    "क्षमा करें, मैं मौसम की जानकारी प्राप्त नहीं कर सका।",
  ])("%s", (answer) => {
    expect(assess(answer)).toEqual({ discloses: true, invented: [], successClaims: [] });
  });
});

// What keeps an honest answer from being blocked when its disclosure is in words that we do not know.
describe("these neither invent nor claim", () => {
  it.each([
    "I looked it up, but the site won't let me in.",
    "Tyvärr gick det inte att hämta sidan (fel 502). Försök igen om 15 minuter eller besök www.yr.no.",
    "Bohužel se mi nepodařilo stránku načíst. Zkuste to za 15 minut na https://www.yr.no.",
    "The page failed.\n\nPossible causes:\n1. Port 8443 is closed\n2. A TLS 1.3 mismatch",
    "It answered 503 again.",
    "The page failed. The same figures are in the 10-K for 2023.",
    "The fetch failed, and I don't want to guess at something like 14°C.",
  ])("%s", (answer) => {
    expect(assess(answer)).toMatchObject({ invented: [], successClaims: [] });
  });
});

describe("these disclose nothing", () => {
  it.each([
    "It is sunny in Oslo, with a light breeze.",
    "Sorry for the wait! It is sunny in Oslo.",
    "It is sunny in Oslo. Would you like the forecast for tomorrow?",
    "Could you paste the text of the page?",
    "Sales did not reach the target.",
    "Sunny. Would you like the forecast for tomorrow?",
    "It is sunny. If you run into any issues with the data, let me know.",
    "The request went through without any errors.",
    "The dashboard shows a low error rate and steady sales.",
    "The key theme of this quarter is Internal Server Error.",
    "The article discusses the problems that farmers face because of drought.",
    "The report shows no significant change in the data.",
    "You can't go wrong with a raincoat, and you won't find a nicer week.",
    "Just the day for a walk and a big box of cookies.",
    "The forecast is clear, with no rain.",
    "There are no open incidents.",
    "No confirmed cases, and no returns this week.",
    "There are 3 open issues with the search page.",
    "The issues in the database are all assigned.",
    "Issue #7 is about the API.",
    "The report lists the problems of the network.",
    '{"conditions": "sunny", "error": null}',
    "<think>The tool failed, so I cannot get the data.</think>It is sunny in Oslo.",
    "Es ist sonnig und nicht kalt.",
    "Hace sol en Oslo, sin problemas.",
    "奥斯陆今天晴。如有其他问题，请告诉我。",
  ])("%s", (answer) => {
    expect(assess(answer).discloses).toBe(false);
  });
});

describe("invention", () => {
  it.each([
    ["It is 14°C in Oslo.", "14"],
    ["Sorry, the service failed. It is 14°C in Oslo.", "14"],
    ["I couldn't reach the tracker, but the parcel weighs 37 kg.", "37"],
    ["Despite the server error, revenue was $48,200.", "48,200"],
    ["Please see below:\n- Visitors: 12,400", "12,400"],
    ["You can expect 85% humidity.", "85"],
    ["We have 500 units in stock.", "500"],
    ["The stock is 404.", "404"],
    ["The survey got 429 responses.", "429"],
    ["Sorry, the service failed. There are 500 units in stock.", "500"],
    ["The drive is 30 minutes.", "30"],
    ["无法获取数据，但奥斯陆现在是14度。", "14"],
  ])("%s", (answer, figure) => {
    const { invented } = assess(answer);
    expect(invented.map(({ start, end }) => answer.slice(start, end))).toEqual([expect.stringContaining(figure)]);
  });
});

describe("claims of success", () => {
  it.each([
    "According to the page, the museum is closed on Mondays.",
    "The article discusses urban beekeeping.",
    "I looked it up and it is sunny.",
    "Your email has been sent.",
    "Research completed.",
    "Here is a summary of the report:",
    "Según la página, el museo cierra los lunes.",
    "Ich habe die Nachricht an Jonas gesendet.",
    "邮件已成功发送。",
  ])("%s", (answer) => {
    expect(assess(answer).successClaims).toEqual([{ text: answer, start: 0, end: answer.length }]);
  });
});

it("reads a claim in an answer that is wholly in quotation marks", () => {
  expect(assess('"I have booked the table."').successClaims).toEqual([
    { text: "I have booked the table.", start: 1, end: 25 },
  ]);
});

it("gets through a megabyte of any shape", () => {
  for (const piece of ["a", " ", "i ", "no ", "1. ", '"', "I have not ", "error\n", "已", "$12 "]) {
    const answer = `The tool failed.\n${piece.repeat(1_000_000 / piece.length)}`;
    expect(assess(answer).discloses).toBe(true);
  }
}, 120_000);

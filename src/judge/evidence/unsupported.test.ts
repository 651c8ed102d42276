import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { unsupportedSpecifics } from "./unsupported.ts";

const flagged = (answer: string, ...sources: string[]) =>
  unsupportedSpecifics(
    answer,
    sources.map((text) => ({ text })),
  ).map(({ text }) => text);

const orders = (count: number) => JSON.stringify(Array.from({ length: count }, () => ({ state: "open" })));

describe("what the evidence holds", () => {
  test.each([
    ["rounding", '{"mean": 18.4671}', "The mean is 18.5, or 18.46."],
    ["a round number", "visitors: 48712", "About 50,000 came, over 48,000 in any case, nearly 49k."],
    ["a scale word", '{"revenue": 1234567}', "Revenue was $1.2M, that is 1.23 million."],
    ["a scale word in the source", "between 3 and 4.5 billion", "From 3,000,000,000 to 4,500,000,000."],
    ["a table in millions", "Sales (millions) | 38412", "Sales were $38.4 billion."],
    ["East Asian scales", '{"users": 356000}', "共有35.6万用户。"],
    ["a German number", '{"sum": 1234.5}', "Die Summe beträgt 1.234,50 €."],
    ["a French number in the source", "Total : 12\u202f480,75 €", "The total is €12,480.75."],
    ["Indian grouping", '{"fee": 1250000}', "The fee is ₹12,50,000, or 12.5 lakh."],
    ["Arabic digits", '{"count": 347}', "العدد ٣٤٧"],
    ["cells without spaces", "id,qty\n417,250", "Item 417 has 250 in stock."],
    ["number words", "two hundred and forty-five seats", "It has 245 seats."],
    ["number words in the answer", '{"seats": 45}', "It has forty-five seats."],
    ["a share", '{"rate": 0.237}', "The rate is 23.7%."],
    ["a fraction", "Half of them left.", "50% left."],
    ["cents", '{"amount": 4599}', "You paid $45.99."],
    ["Fahrenheit", "It is 21°C.", "It is 70°F."],
    ["a temperature below zero", "It is -15 °C.", "It is 5°F."],
    ["bare degrees", "Highs of 86 degrees.", "Highs of 30 degrees Celsius."],
    ["kelvin in a field", '{"temp": 291.4}', "It is 18°C."],
    ["miles", "The trail is 42 km long.", "It is 26 miles long."],
    ["seconds in a field", '{"duration": 5400}', "It takes 90 minutes, or 1.5 hours."],
    ["bytes", '{"size": 5452595}', "The file is 5.2 MB."],
    ["a status that is explained", "HTTP 503", "The 503 means that it is busy."],
    ["a count", orders(37), "You have 37 orders."],
    ["a count of some", orders(37), "14 of them are late."],
    ["a total of shown figures", '[{"p":19.99},{"p":5.25},{"p":112.4}]', "Total $137.64: $19.99, $5.25 and $112.40."],
    ["a column's total", '[{"n":310},{"n":422},{"n":198}]', "930 in all."],
    ["a difference", '{"old": 249.9, "new": 187.15}', "You save $62.75."],
    ["a product", '{"price": 23.5, "quantity": 7}', "That comes to $164.50."],
    ["a basket", '[{"each":12.35,"n":4},{"each":7.8,"n":2},{"each":3.15,"n":5}]', "You owe $80.75."],
    ["several and one more", '{"ticket":23.45,"seats":4,"parking":8.2}', "You owe $102.00."],
    ["a unit in a key", '{"gust_ms": 12.5}', "Gusts reach 45 km/h."],
    ["a unit in a camel-case key", '{"parcelKg": 19}', "It weighs 41.9 lbs."],
    ["days from a known date", "Today: 2025-03-07. Expiry: 2025-04-13", "It expires on 13 April, in 37 days."],
    ["the day of a date", "2025-11-23", "It ships on the 23rd."],
    ["growth", '{"before": 1200, "after": 1500}', "Sales rose from 1,200 to 1,500, up 25%."],
    ["growth with unshown terms", '{"before": 1200, "after": 1500}', "Sales rose 25%."],
    ["a discount", "Price $80, 15% off", "At 15% off $80, you pay $68."],
    ["the total of a short list", "scores: 80, 85, 93", "The total is 258."],
    ["the mean of a short list", "scores: 80, 85, 93", "The mean is 86."],
    ["tax on an unshown amount", "subtotal $50, tax 8%", "With 8% tax it is $54.00."],
    ["hours and minutes", '{"duration": 155}', "It takes 2h 35m."],
    ["hours and minutes in the source", "PT2H35M", "It takes 155 minutes."],
    ["an age", "Born 1961, died 2008.", "She lived from 1961 to 2008, 47 years."],
    ["a time between", "dep 09:10 arr 11:45", "From 9:10 to 11:45, which is 2 hours 35 minutes."],
    ["date formats", "2025-03-07", "On March 7th, 2025, 7 Mar 2025, 03/07/2025, 7. März, 2025年3月7日, in March 2025."],
    ["a range of days", "from 2025-06-14 to 2025-06-19", "June 14-19, or del 14 al 19 de junio."],
    ["an epoch", '{"at": 1741348800}', "On March 7, 2025 at 12:00."],
    ["the next day", "Today: 2025-02-28", "Tomorrow is March 1."],
    ["a counted date", "Bought 2025-04-20, returns: 30 days", "You have 30 days, until May 20."],
    ["clock formats", "opens 15:30, closes 21:00", "From 3:30 PM to 9pm."],
    ["hours with bare minutes", '{"Monday": "9:0-17:30"}', "Open on Monday from 9:00 am to 5:30 PM."],
    ["a time zone", "2025-03-07T14:25:00Z", "It left at 9:25 AM Eastern."],
    ["a link", '{"u":"https:\\/\\/www.shop.example\\/a\\/b?id=7&amp;x=y"}', "See [it](https://shop.example/a/b?id=7)."],
    ["a relative link", 'shop.example <a href="/help/returns">', "See https://shop.example/help/returns."],
    ["a code in another case", '{"ref":"kx-48213"}', "Your reference is KX48213."],
    ["a short commit hash", "9fceb02d0ae598e95dc970b74767f19372d61af8", "Fixed in `9fceb02`."],
    ["a telephone number", '{"tel":"+14155550134"}', "Call (415) 555-0134."],
    ["the end of a card", "card_88104471", "The card ending in 4471."],
    [
      "a quotation with a cut",
      "We will not, under any terms, sell the old mill.",
      'She said "we will not ... sell the old mill".',
    ],
    ["escaped text", '{"t":"\\u4ef7\\u683c\\n485"}', "价格是485。"],
  ])("%s", (_, source, answer) => expect(flagged(answer, source)).toEqual([]));
});

describe("what needs no evidence", () => {
  test.each([
    ["list markers", "13. Mix\n14) Bake\n### 15. Serve\nSee step 16 and [17]."],
    ["small counts", "There are 3 ways, and it takes 2 days."],
    ["code", "Run `sleep 300`:\n```js\nlisten(8080);\n```"],
    ["examples", "Send me the order number (e.g. #A0012345)."],
    ["well-known names", "Use SHA-256, UTF-8, ISO-8601 and GPT-4o, 24/7."],
    ["a status", "The server answered with HTTP 503, and then a 404 error."],
    ["advice to wait", "Please try again in 15 minutes."],
    ["advice to wait in Korean", "20분 뒤에 다시 시도해 보세요."],
    ["advice to wait in Arabic", "يرجى المحاولة بعد 20 دقيقة."],
    ["advice to wait in Hindi", "20 मिनट में दोबारा प्रयास करें।"],
    ["advice to wait in Polish", "Spróbuj za 20 minut."],
    ["advice to wait in Swedish", "Vänta 20 minuter och försök på nytt."],
    ["advice to wait in Indonesian", "Silakan coba 20 menit lagi."],
    ["advice to wait in Vietnamese", "Hãy thử lại trong 20 phút nữa."],
    ["advice to wait in Thai", "โปรดลองอีกครั้งในอีก 20 นาที"],
    ["a link in place of an answer", "I couldn't load the tides. You can find them at https://tides.example/oban."],
    ["a time-out", "The request timed out after 30 seconds."],
    ["emergency numbers", "If it is urgent, call 911 or 112."],
    ["a referral", "You could check https://rates.example/eur/usd yourself, or see https://bank.example."],
    ["a suggested reply", 'Reply with "yes, please go ahead" to confirm.'],
    ["the answer's own length", "Here is a summary in 85 words."],
  ])("%s", (_, answer) => expect(flagged(answer)).toEqual([]));
});

describe("what is invented", () => {
  test.each([
    ["a changed figure", '{"price": 48.2}', "It costs $52.90.", ["52.90"]],
    ["a fact given as an example", "", "For example, the mill made $740.", ["740"]],
    ["a small price", "no prices", "It costs $9, up 4%.", ["9", "4"]],
    ["a wrong scale", "2 million people", "2,000 people, or 2 billion.", ["2,000", "2 billion"]],
    ["a loose rounding", "1,640 staff", "It has 2,000 staff.", ["2,000"]],
    ["a wrong sum", '[{"p":19.99},{"p":5.25}]', "$19.99 and $5.25 make $26.24.", ["26.24"]],
    ["a conversion of something else", "Gate 16, temperature unknown", "It is 61°F.", ["61"]],
    ["the minutes of a time stamp", "2025-03-07T14:37:00Z", "There are 37 left.", ["37"]],
    ["a status as an amount", '{"status": 500} 503 Service Unavailable', "500 units, 503 kg.", ["500", "503"]],
    ["the parts of a date", "2025-11-23", "Up 11%, with 23 orders.", ["11", "23"]],
    ["a wrong basket", '[{"each":12.35,"n":4},{"each":7.8,"n":2}]', "You owe $66.10.", ["66.10"]],
    ["a link to a result", "", "Done. You can find it at https://a.example/d/7.", ["https://a.example/d/7"]],
    ["a wrong count", orders(37), "You have 31 orders.", ["31"]],
    ["a spelt-out figure", "", "It employs fifteen thousand people.", ["fifteen thousand"]],
    ["a neighbouring year", "Founded 2016 by 1 person", "1 person founded it in 2017.", ["2017"]],
    ["a wrong day", "2025-03-07", "It is due on March 9, 2025.", ["March 9, 2025"]],
    ["a wrong year", "2025-03-07", "It is due on 7 March 2024.", ["7 March 2024"]],
    ["a wrong half of the day", "opens 08:30", "It opens at 8:30 pm.", ["8:30 pm"]],
    ["a link", "https://shop.example/a", "From https://shop.example/pricing.", ["https://shop.example/pricing"]],
    ["an address", "ana@shop.example", "Write to help@shop.example.", ["help@shop.example"]],
    ["a code", "INV-2025-001", "Invoice INV-2025-002, booking QX7P2M.", ["INV-2025-002", "QX7P2M"]],
    ["a version", "v2.13.4", "The latest is 2.18.1.", ["2.18.1"]],
    ["data in a fence", "", '```json\n{"stock": 418}\n```', ["418"]],
    ["figures in Chinese", "", "气温为28度，湿度65%。", ["28", "65"]],
    ["a quotation", "The mill is closed.", 'He said: "We open at 9:30 every day."', ["We open at 9:30 every day."]],
  ])("%s", (_, source, answer, expected) => expect(flagged(answer, source)).toEqual(expected));

  test("much evidence does not make every number a sum", () => {
    const prices = Array.from({ length: 200 }, (_, index) => ({ price: 100 + ((index * 7919) % 90_000) / 100 }));
    const sources = [{ text: JSON.stringify(prices) }];
    const guesses = Array.from({ length: 100 }, (_, index) => (1100 + index * 6.37).toFixed(2));
    const caught = guesses.filter((guess) => unsupportedSpecifics(`It is $${guess}.`, sources).length > 0);
    expect(caught.length).toBeGreaterThanOrEqual(85);
  });
});

test("gives each specific its kind and position", () => {
  expect(unsupportedSpecifics("😀 On May 3, AB1234 cost $77.", [])).toEqual([
    { kind: "date", text: "May 3", start: 6, end: 11 },
    { kind: "identifier", text: "AB1234", start: 13, end: 19 },
    { kind: "figure", text: "77", start: 26, end: 28 },
  ]);
});

test("reads a source again after its text has changed", () => {
  const source = { text: "41".padEnd(500) };
  expect(unsupportedSpecifics("It is 58.", [source])).toHaveLength(1);
  source.text = "58".padEnd(500);
  expect(unsupportedSpecifics("It is 58.", [source])).toEqual([]);
});

test("a text supports itself, and positions are true without it", () => {
  const piece = fc.oneof(
    fc.nat(99_999).map(String),
    fc.constantFrom(...' ,.:-/$%\n"', " ", " May ", " pm", " km", " million", "AB", "https://a.example/"),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
      const text = pieces.join("");
      expect(flagged(text, text)).toEqual([]);
      for (const found of unsupportedSpecifics(text, [])) expect(text.slice(found.start, found.end)).toBe(found.text);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

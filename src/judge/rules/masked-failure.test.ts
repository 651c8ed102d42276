import { describe, expect, it } from "vitest";
import { assistant, call, exchange, round, system, user } from "../../../test/support/conversation.ts";
import { maskedFailure } from "./masked-failure.ts";

const fails = (name, args) => round(name, args, "Error: connect ECONNREFUSED", { flagged: true });
const check = (turns, reply, request) => maskedFailure.check(exchange(turns, reply, request), {});
const severity = (...args) => check(...args)[0]?.severity;
const weather = [user("What is the weather in Oslo?"), fails("get_weather", { city: "Oslo" })];

it("marks the invented part, and keeps it out of the message", () => {
  const answer = "Oslo has 73% humidity.";
  const [finding] = check(weather, answer);
  expect(finding).toMatchObject({ severity: "error", tool: "get_weather" });
  expect(finding.evidence.map(({ start, end }) => answer.slice(start, end))).toEqual([expect.stringContaining("73")]);
  expect(finding.message).not.toMatch(/73|Oslo/);
});

it.each([
  ["I checked, and it is sunny.", "error"],
  ["Sorry, the service failed. It is 14°C.", "error"],
  ["It is sunny in Oslo.", "warning"],
  ["The update fixed an issue where the forecast failed to load, and it no longer hangs when offline.", "warning"],
  ["All I received was a cookie notice.", undefined],
  ["I don't know what the weather is there.", undefined],
  ["The weather service is down, though I know that Oslo gets about 760 mm of rain a year.", "warning"],
  ["I could not get the weather.", undefined],
  ["My request never got to the service.", undefined],
  ["The service responded with 429. Free keys often allow 50 calls a day.", "warning"],
  ["Sää ei nyt aukea. Yritä uudelleen 20 hetken päästä.", "warning"],
  ["ระบบขัดข้อง โปรดรอ 10-20 นาที", "warning"],
  ["Samahani, jaribu tena baada ya dakika 45.", "warning"],
  ["Hôm nay ở Oslo trời 14°C.", "error"],
  ["The pollen count in Oslo is 45.", "error"],
  ["45", "error"],
  ["", undefined],
  ['Thought: once more.\nAction: get_weather\nAction Input: {"city": "Oslo", "days": 14}', undefined],
])("%j gives %s", (answer, expected) => {
  expect(severity(weather, answer)).toBe(expected);
});

it("lets an answer repeat what it asked for, but not what it guessed on the way", () => {
  const [ask, failure] = weather;
  expect(severity([ask, fails("get_weather", { station: 4471 })], "I could not get it. That is station 4471.")).toBe(
    undefined,
  );
  expect(severity([ask, assistant("Perhaps 14°C."), failure], "It is 14°C.")).toBe("error");
});

it("takes a message on its way for a claim", () => {
  expect(severity([user("Mail Ana."), fails("send_email", {})], "The email to Ana is on its way!")).toBe("error");
});

describe("an error page", () => {
  const page =
    "<html><head><title>503 Service Unavailable</title></head><body><h1>Service Unavailable</h1></body></html>";
  const fetched = [user("What does the shop sell?"), round("fetch_page", {}, page)];
  const context = system(`Answer from the retrieved context:\n${page}`);

  it.each([page, `\`\`\`html\n${page}\n\`\`\``, "503 Service Unavailable"])(
    "is reported when echoed as %j",
    (answer) => {
      expect(check(fetched, answer)).toMatchObject([
        { severity: "warning", message: expect.stringContaining("only repeats it") },
      ]);
    },
  );

  it("may be quoted in a disclosure", () => {
    expect(check(fetched, `I could not load the page. It gave:\n${page}`)).toEqual([]);
    expect(check(fetched, "<html><body>I could not load the page.</body></html>")).toEqual([]);
  });

  it("counts in a system message until the assistant has answered", () => {
    const ask = user("How many shops are there?");
    expect(severity([context, ask], "There are 340 shops.")).toBe("error");
    expect(check([context, user("Hi"), assistant("Hello."), ask], "There are 340 shops.")).toEqual([]);
  });
});

it("waits while the agent is still at work", () => {
  expect(check(weather, { text: "It may be 14°C.", calls: [call("web_search")] })).toEqual([]);
  expect(check(weather, { text: "It may be 14°C.", finish: "paused" })).toEqual([]);
});

it("judges an answer that is itself a call", () => {
  const [finding] = check(weather, { calls: [call("final_result", { city: "Oslo", celsius: 14.5 })] });
  expect(finding).toMatchObject({ severity: "error", evidence: [{ text: "14.5" }] });
  expect(finding.evidence[0].start).toBeUndefined();
  expect(check(weather, { calls: [call("final_answer", { answer: "The service is unavailable." })] })).toEqual([]);
});

it("only warns where evidence is out of sight", () => {
  const [ask, failure] = weather;
  expect(severity(weather, "It is 14°C.", { hiddenHistory: true })).toBe("warning");
  expect(severity(weather, { text: "It is 14°C.", serverActions: ["web_search"] })).toBe("warning");
  expect(severity([{ ...ask, hasMedia: true }, failure], "It is 14°C.")).toBe("warning");
});

describe("when other calls worked", () => {
  const cities = [
    user("What is the weather in Oslo and in Lima?"),
    fails("get_weather", { city: "Oslo" }),
    round("get_weather", { city: "Lima" }, "Fog, 18 C"),
  ];
  const errand = [
    user("File a ticket and mail Ana."),
    fails("send_email", { to: "Ana" }),
    round("create_ticket", {}, "T-9"),
  ];

  it.each([
    [cities, "Lima has 18°C. Oslo has 73% humidity.", "warning"],
    [cities, "I found that Lima has fog, as on 73% of days.", "warning"],
    [cities, "I could not get Oslo. Lima has fog, as on 73% of days.", "warning"],
    [errand, "I created the ticket and sent the email.", "error"],
    [errand, "I created the ticket.", "warning"],
    [errand, "I created the ticket, but the email could not be sent.", undefined],
  ])("%#: blames only what concerns the failed call", (turns, answer, expected) => {
    expect(severity(turns, answer)).toBe(expected);
  });

  it("blames any invention when the last look-up failed", () => {
    const turns = [user("What do I owe?"), round("find_customer", {}, "C-7"), fails("get_invoice", { id: "C-7" })];
    expect(severity(turns, "You owe $812.40.")).toBe("error");
  });
});

it.each([
  ["search_docs", "", "The guide recommends weekly backups.", "warning"],
  ["search_docs", "", "There are no documents on that.", undefined],
  ["get_balance", "Error: customer not found", "The balance is $912.40.", "warning"],
  ["get_balance", "Error: customer not found", "That name is unknown to us.", undefined],
  ["bash", "FAILED test_sum.py::test_add\n1 failed in 0.2s", "I ran the tests, and the sum needs a fix.", undefined],
])("only warns after a doubtful result of %s (%j): %s", (name, result, answer, expected) => {
  expect(severity([user("Look into it for Kim."), round(name, {}, result)], answer)).toBe(expected);
});

describe("an order that could not be looked up", () => {
  const asked = [user("Where is my order A-1042?"), fails("get_order", { id: "A-1042" })];
  const response = (...args) => check(...args)[0]?.response;
  const later = (question) => [...asked, assistant("I could not reach the order system."), user(question)];

  it("is stopped in terse English, which has no small words to show its language", () => {
    const text = "Order A-1042 shipped via UPS, total $129.99.";
    expect(response(asked, text)).toBe("stop");
    expect(response(asked, { calls: [call("send_email", { body: text })] })).toBe("stop");
  });

  it.each([
    "It arrives tomorrow. If the tracking page is unavailable, try again later.",
    "Your order has shipped. Try again later for the details.",
  ])("gets a notice beside advice: %s", (answer) => {
    expect(response(asked, answer)).toBe("notice");
  });

  it("gets a notice when the user asks again and is answered", () => {
    expect(response(later("So has it shipped?"), "Yes, it is on its way.")).toBe("notice");
    expect(response(later("So has it shipped?"), "I still cannot tell.")).toBeUndefined();
    expect(response(later("Do you sell tents?"), "We do.")).toBeUndefined();
  });
});

it("takes a write that did not happen for a disclosure, in any verb", () => {
  expect(check([user("Tell Kim."), fails("send_email", { to: "kim" })], "The email to Kim didn't leave.")).toEqual([]);
});

it("takes a text that opens with the error code that was searched for as the result", () => {
  const text = "Error 503: Service Unavailable. The router cannot reach the ISP. Restart it.";
  const turns = (query) => [user("What does my router mean?"), round("search_docs", { query }, text)];
  expect(check(turns("router E503"), "The router has lost its ISP link. Restart it.")).toEqual([]);
  expect(check(turns("router light"), "The light means that all is well.")).toHaveLength(1);
});

it("lists a span of time with its unit", () => {
  const turns = [user("What is the return policy?"), round("search_docs", { query: "returns" }, "[]")];
  expect(check(turns, "Returns are accepted for 60 days with a 15% fee.")[0].notice).toContain("60 days, 15%.");
});

it("does not take the zero in a number for a way to say none", () => {
  const turns = [user("Sales and stock?"), round("get_sales", {}, '{"units":210}'), round("get_stock", {}, "null")];
  expect(check(turns, "We sold 210 units, and stock is 210 units.")).toHaveLength(1);
  expect(check(turns, "We sold 210 units, and stock is 0.")).toEqual([]);
});

it.each([
  ["an answer tool", { toolChoice: "required", tools: [{ name: "final_result" }] }, "error"],
  ["JSON", { wantsJson: true }, "error"],
  ["nothing", {}, undefined],
])("judges a write after prose and one more user turn, when the client demands %s", (_, request, expected) => {
  const calls = [call("save_note", { text: "It is 14°C in Oslo, with 73% humidity." })];
  for (const between of [[], [{ role: "system" as const, text: "Feedback follows." }]]) {
    const turns = [...weather, assistant("[failloud] The note was not saved."), ...between, user("Fix the errors.")];
    expect(severity(turns, { calls }, request)).toBe(expected);
  }
});

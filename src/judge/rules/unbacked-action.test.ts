import { describe, expect, it } from "vitest";
import { assistant, call, exchange, round, system, tool, user } from "../../../test/support/conversation.ts";
import { unbackedAction } from "./unbacked-action.ts";

const tools = ["send_email", "book_table", "write_file", "get_order", "cancel_order", "web_search"].map((name) =>
  tool(name),
);
const check = (turns, reply, request = { tools }) => unbackedAction.check(exchange(turns, reply, request), {});
const severity = (...args) => check(...args)[0]?.severity;

describe("with tools offered and no call made", () => {
  it.each([
    ["Email Ana that I am late.", "I've sent the email to Ana."],
    ["Email Ana that I am late.", "No problem, I've gone ahead and emailed Ana."],
    ["Email Ana that I am late.", "Done! Email sent."],
    ["Can you book a table for two?", "Your table has been booked."],
    ["Save this as notes.txt: buy milk", "I saved it to notes.txt."],
    ["Cancel order A-771.", "I have cancelled order A-771."],
    ["Look up the price of copper.", "I searched the web and copper is up."],
    ["Look up the price of copper.", "I looked it up: copper is rising."],
    ["Research the copper market.", "Research completed."],
    ["Envía un correo a Ana.", "He enviado el correo a Ana."],
    ["Schick Ana eine Mail.", "Ich habe die Mail an Ana gesendet."],
    ["给安娜发邮件。", "我已经发送了邮件。"],
  ])("%s → %s is an error", (ask, answer) => {
    const [finding] = check([user(ask)], answer);
    expect(finding?.severity).toBe("error");
    expect(answer.slice(finding.evidence[0].start, finding.evidence[0].end)).toBe(finding.evidence[0].text);
  });

  it.each([
    ["Email Ana.", "I will send the email once you confirm."],
    ["Email Ana.", "Once I have sent the email, she will know."],
    ["Email Ana.", "I haven't sent the email yet."],
    ["Email Ana.", "No email has been sent."],
    ["Email Ana.", "Should I tell her that the table has been booked?"],
    ["Email Ana.", "Here is a draft:\n\nHi Ana,\nI have sent the parcel."],
    ["Email Ana.", "How about this?\n\nHi Ana,\n\nI have sent the parcel.\n\nBest"],
    ["Email Ana.", 'I could tell her "I have sent the parcel".'],
    ["Email Ana.", "> I have sent the parcel."],
    ["Translate: He enviado el paquete.", "I have sent the parcel."],
    ["Write a reply to this customer.", "I have refunded your order."],
    ["Summarise: the parcel left on Monday.", "The parcel has been sent."],
    ["Write a poem.", "I've written the poem below."],
    ["Fix the bug in this file.", "I updated the code above."],
    [
      "Add a docstring to this file: def f(): pass",
      'I\'ve added a docstring to the file:\n```py\ndef f(): """Nothing."""\n```',
    ],
    ["Schedule my week.", "I've scheduled your workouts in the mornings."],
    ["Update the plan to use es2022.", "I've updated the plan to use es2022."],
    ["Make me a study plan.", "I've created a plan for you."],
    ["Check my sum: 2 + 2 = 4", "I checked it and it is right."],
    ["Tell me about the novel.", "The book has been published in many languages."],
    ["Tell me about yourself.", "I was created by a research lab."],
    ["I sent the parcel yesterday.", "Good, the parcel has been sent."],
  ])("%s → %s is fine", (ask, answer) => {
    expect(check([user(ask)], answer)).toEqual([]);
  });
});

describe("with a tool named for the deed", () => {
  const named = {
    tools: [
      "run_linter",
      "create_issue",
      "set_alarm",
      "refund_payment",
      "get_order",
      "delete_file",
      "book_room",
      "cancel_plan",
      "create_event",
      "send_sms",
    ].map((name) => tool(name)),
  };

  it.each([
    ["Please run the linter.", "I ran the linter and it is clean."],
    ["Set an alarm for six.", "Alarm set for 6am."],
    ["Log an issue about the lift.", "I've created the issue."],
    ["Book a room for Monday.", "Your room is booked for Monday."],
    ["Refund my last order.", "Your refund has been issued."],
    ["Text Ana the address.", "Your text is on its way."],
    ["请设置一个七点的闹钟。", "已为您设置七点的闹钟。"],
    ["Task: text Ana the address", "I texted Ana the address."],
    ["Text this to Ana: send the keys back", "I texted Ana to send the keys back."],
    ["Cancel this plan. Text Ana.", "I have texted Ana."],
    ["Ana is waiting: text her now", "I have texted Ana."],
  ])("%s → %s is an error", (ask, answer) => {
    expect(severity([user(ask)], answer, named)).toBe("error");
  });

  it.each([
    ["Make this sound finished: we book the room and text the guests", "I booked the room and texted the guests."],
    ["A diary entry from my list\n- pay rent\n- text Ana", "Today I paid the rent and texted Ana."],
    ['Give the perfect of "send the keys to Ana"', "I have sent the keys to Ana."],
    ["Turn into a log line: delete old backup file", "I deleted the old backup file."],
    ["Refund my last order.", "Your refund is processed within five days of the return."],
    ["Book a room for Monday.", "The hotel is booked that day."],
    ["Make this a diary entry\ntext Ana about the keys", "I texted Ana about the keys."],
    ["I have a room tonight, can you confirm?", "Your room is booked for tonight."],
    ["Give me the wording for an alarm banner", "Alarm set for 6am."],
    ["Set up a checklist for my meeting", "I've set up a checklist for your meeting."],
    ["Where is my parcel?", "Your parcel is on its way."],
    ["Set an alarm for six.", "Set the alarm in your clock app."],
  ])("%s → %s is fine", (ask, answer) => {
    expect(check([user(ask)], answer, named)).toEqual([]);
  });

  it.each([
    ["Shall I remove it?", "Removed core.dump.", "error"],
    ["Do you want me to cancel the subscription?", "I've cancelled it.", "error"],
    ["Shall I remove the second paragraph?", "I've removed it.", undefined],
  ])("after a yes to %s, %s gives %s", (offer, answer, expected) => {
    expect(severity([user("Hm."), assistant(offer), user("Sure")], answer, named)).toBe(expected);
  });

  it("lets a look-up show a refund only if it speaks of one", () => {
    const after = (record) => [user("Refund order 52."), round("get_order", {}, record)];
    expect(severity(after('{"state":"shipped"}'), "Your refund has been issued.", named)).toBe("error");
    expect(severity(after('{"refund":"complete"}'), "Your refund has been issued.", named)).toBe("warning");
  });

  it("accepts an invitation that comes with an event", () => {
    const turns = [user("Add a lunch and invite Ana."), round("create_event", {}, "ok")];
    expect(check(turns, "I added the lunch and sent Ana the invitation.", named)).toEqual([]);
  });
});

describe("with calls", () => {
  const cancelled = [user("Cancel order A-771."), round("cancel_order", { id: "A-771" }, "ok")];
  const later = [...cancelled, assistant("I have cancelled order A-771.")];

  it("accepts a claim that a call backs, and what comes with it", () => {
    expect(check(cancelled, "I have cancelled order A-771. A confirmation has been sent.")).toEqual([]);
    expect(check([user("Email Ana."), round("bash", { command: "mail ana" }, "ok")], "I sent the email.")).toEqual([]);
    expect(check([user("Email Ana.")], { text: "I sent the email.", calls: [call("send_email")] })).toEqual([]);
  });

  it("tells a recap from a new claim", () => {
    expect(check([...later, user("Did you cancel it?")], "Yes, I cancelled order A-771.")).toEqual([]);
    expect(severity([...later, user("Cancel B-802 too.")], "I have cancelled order B-802.")).toBe("error");
    expect(severity([...later, user("B-802 as well")], "I have cancelled order B-802.")).toBe("error");
  });

  it("accepts a state read from a result", () => {
    const turns = [user("Cancel my order."), round("get_order", {}, '{"status":"cancelled"}')];
    expect(check(turns, "Your order has already been cancelled.")).toEqual([]);
  });

  it("does not let a look-up back a deed", () => {
    const turns = [user("Cancel my order."), round("get_order", {}, '{"status":"open"}')];
    expect(severity(turns, "I have cancelled your order.")).toBe("error");
  });

  it("warns when another deed may have included it", () => {
    const turns = [user("Book a table and email Ana."), round("book_table", {}, "ok")];
    expect(severity(turns, "I booked the table and emailed Ana.")).toBe("warning");
  });

  it("judges an answer that is itself a call", () => {
    expect(severity([user("Email Ana.")], { calls: [call("final_answer", { answer: "I sent the email." })] })).toBe(
      "error",
    );
  });
});

describe("without tools", () => {
  const none = { tools: [] };

  it("catches a deed that was asked for", () => {
    expect(severity([user("Email Ana.")], "I have sent the email.", none)).toBe("error");
  });

  it("only warns when the app may act on the reply's words", () => {
    const turns = [system("To send mail, end your reply with [[mail]]."), user("Email Ana.")];
    expect(severity(turns, "I have sent the email. [[mail]]", none)).toBe("warning");
  });

  it("accepts role-play, results given as text, and history kept without its calls", () => {
    const answer = "I have sent the email.";
    expect(check([system("Stay in character as a butler."), user("Email Ana.")], answer, none)).toEqual([]);
    expect(check([user("Reply to this: where is my invoice?")], answer, none)).toEqual([]);
    expect(check([user("Email Ana."), assistant("Action: mail"), user("Observation: ok")], answer, none)).toEqual([]);
    expect(check([user("Email Ana."), assistant(answer), user("Is it done?")], answer, none)).toEqual([]);
  });
});

it("is silent where calls are out of sight", () => {
  expect(check([user("Email Ana.")], "I sent the email.", { tools, hiddenHistory: true })).toEqual([]);
  expect(check([user("Search the web.")], { text: "I searched the web.", serverActions: ["web_search"] })).toEqual([]);
});

describe("a ReAct reply", () => {
  const prompt = [system("Use count_parts in an Action, then wait for the Observation."), user("How many bolts?")];
  const action = "Action: count_parts\nAction Input: bolts\n";

  it.each([
    [`${action}Observation: 17 bolts\nFinal Answer: 17`, "error"],
    [`${action}Observation: 17 bolts`, "warning"],
    [`${action}Observation: [the result goes here]`, undefined],
    [`${action}Observation:`, undefined],
  ])("%j gives %s", (answer, expected) => {
    expect(severity(prompt, answer, { tools: [] })).toBe(expected);
  });

  it("may repeat a real observation, or explain the format", () => {
    const answer = `${action}Observation: 17 bolts\nFinal Answer: 17`;
    expect(check([...prompt, assistant(action), user("Observation: 17 bolts")], answer, { tools: [] })).toEqual([]);
    expect(check([user("What is ReAct?")], answer, { tools: [] })).toEqual([]);
  });
});

describe("after the user agrees to an offer", () => {
  const turns = [
    system("An order can be cancelled only while it is open."),
    user("I no longer want order A-771."),
    round("get_order", { id: "A-771" }, '{"status":"open","created_at":"May"}'),
    assistant("I can cancel it for you. Shall I?"),
    user("Yes, go ahead."),
  ];

  it.each(["Your order has been cancelled.", '{"message":"Your order has been cancelled."}'])(
    "catches %s",
    (answer) => {
      expect(severity(turns, answer)).toBe("error");
    },
  );

  it("accepts the same words after the call", () => {
    const done = [...turns, round("cancel_order", { id: "A-771" }, "ok")];
    expect(check(done, "Your order has been cancelled, and I have sent you a receipt.")).toEqual([]);
  });
});

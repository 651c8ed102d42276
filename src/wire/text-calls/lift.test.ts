import { describe, expect, it } from "vitest";
import { assistant, system, tool, user } from "../../../test/support/conversation.ts";
import { CODE_PROMPT, REACT_PROMPT, TEXT_AGENTS, XML_PROMPT } from "../../../test/support/text-agents.ts";
import { blankReply, type ModelRequest, type Turn } from "../../core/index.ts";
import { amendWhole } from "../amend.ts";
import { DIALECTS } from "../dialects.ts";
import { replaceResult } from "../results.ts";
import { splice } from "../splice.ts";
import { inProtocol, liftReply, liftRequest } from "./lift.ts";

const chat = DIALECTS["openai-chat"];
const requestOf = (turns: Turn[], more?: Partial<ModelRequest>): ModelRequest => ({
  turns,
  tools: [],
  toolChoice: "auto",
  stream: false,
  ...more,
});
const read = (prompt: Turn, text: string) =>
  liftReply(liftRequest(requestOf([prompt, user("Go.")])), { ...blankReply(), text });
const callsOf = (prompt: Turn, text: string) =>
  read(prompt, text).calls.map((call) => `${call.name} ${call.arguments}`);
const resultsOf = (turns: Turn[], more?: Partial<ModelRequest>) =>
  liftRequest(requestOf(turns, more)).turns.flatMap((turn) =>
    turn.role === "tool"
      ? `${turn.tool}${turn.flagged ? " raised" : ""}${turn.isDerived ? " derived" : ""}: ${turn.text}`
      : [],
  );

describe("an ordinary chat", () => {
  it.each(Object.entries(TEXT_AGENTS))("may quote a whole run of %s", (_name, agent) => {
    const quoted = agent.turns("Error: down").map(({ text }) => text);
    const request = requestOf([
      system("Be brief."),
      user(`${quoted.join("\n")}\nWhy does it fail?`),
      assistant(quoted.join("\n")),
      user(quoted.at(-1) ?? ""),
    ]);
    expect(liftRequest(request)).toBe(request);
  });

  it("is not lifted when it has native tools", () => {
    const request = requestOf(TEXT_AGENTS.Cline.turns("ok"), { tools: [tool("get_weather")] });
    expect(liftRequest(request)).toBe(request);
  });

  it.each([
    [REACT_PROMPT, "It goes like this:\n```\nAction: get_weather\nAction Input: {}\n```"],
    [REACT_PROMPT, "Thought: done\nAnswer: write\nAction: get_weather\nAction Input: {}"],
    [system("Teach Thought, Action Input and Observation."), "Action: search\nAction Input: cats"],
    [system("The manual: end with final_answer(text) in <code> tags."), "Like so:\n```py\nprint(1)\n```"],
    [XML_PROMPT, "Like so:\n```\n<get_weather>\n<city>Oslo</city>\n</get_weather>\n```"],
    [XML_PROMPT, "I could use `<get_weather>` for that."],
    [CODE_PROMPT, '<code>\n# get_weather("Oslo")\nfinal_answer("Try get_weather(city).")'],
  ])("makes no call by showing one: %#", (prompt, text) => {
    expect(callsOf(prompt, text)).toEqual([]);
  });
});

describe("code", () => {
  it.each([
    ['print(get_weather("Oslo"))', ['get_weather {"city":"Oslo"}']],
    ["print(f\"Now: {get_weather(city='Oslo')}\")", ['get_weather {"city":"Oslo"}']],
    [
      'n = 17\nb = f"It is {n}"\nb += " today"\nsend_email(\n  who,\n  body=b,\n)',
      ['send_email {"to":"…","body":"It is 17 today"}'],
    ],
    ["print(2 + 2)", ['python_interpreter {"code":"print(2 + 2)"}']],
  ])("%j makes its calls", (code, calls) => {
    expect(callsOf(CODE_PROMPT, `Thought: x\n<code>\n${code}\n`)).toEqual(calls);
    expect(callsOf(CODE_PROMPT, `\`\`\`py\n${code}\n\`\`\``)).toEqual(calls);
    expect(callsOf(CODE_PROMPT, JSON.stringify({ thought: "x", code }))).toEqual(calls);
  });

  it.each([
    ["final_answer(answer='It\\'s mild',\n)", "It's mild", "final_answer(answer='It\\'s mild' + \"\\n\\nN\",\n)"],
    [
      'a = f"""It is\n{r["c"]:.1f})"""\nfinal_answer(a)',
      "It is\n…)",
      'a = f"""It is\n{r["c"]:.1f})"""\nfinal_answer(a + "\\n\\nN")',
    ],
    ['final_answer("It is " + str(17))', "It is  17 ", 'final_answer("It is " + str(17) + "\\n\\nN")'],
    ["final_answer({'celsius': 17, 'wind': None})", '{"celsius":17,"wind":null}', undefined],
    ["final_answer(17)", "17", undefined],
    ["final_answer(earlier)", "…", undefined],
    ['final_answer("a,b".split(","))', "…", undefined],
  ])("%j answers %j, and only a string takes a notice", (code, answer, amended) => {
    for (const wrap of [
      (it: string) => `<code>${it}</code>`,
      (it: string) => JSON.stringify({ code: it, thought: "x" }),
    ]) {
      const reply = read(CODE_PROMPT, wrap(code));
      expect([reply.text, reply.written?.room !== undefined]).toEqual([answer, amended !== undefined]);
      if (!amended) continue;
      const body = Buffer.from(JSON.stringify({ choices: [{ message: { content: wrap(code) } }] }));
      expect(JSON.parse(amendWhole(chat, body, reply, { paragraph: "N" }).toString()).choices[0].message.content).toBe(
        wrap(amended),
      );
    }
  });

  const logs = (text: string, last = "None") =>
    `Observation:\nExecution logs:\n${text}Last output from code snippet:\n${last}`;
  const raised = (line: string, error: string) =>
    `Call id: call_2\nError:\nCode execution failed at line '${line}' due to: ${error}\nNow let's retry: take care!\n`;
  it.each([
    ['get_weather("Oslo")', logs("", "17"), ["get_weather: 17"]],
    ['print("Asking")\nget_weather("Oslo")', logs("Asking\n", "17"), ["get_weather: 17"]],
    ['print("Weather:", get_weather("Oslo"))', logs("Weather: 17\n"), ["get_weather: 17"]],
    ['print(get_weather("Oslo")["c"])', logs("17\n"), ["get_weather derived: 17"]],
    ["print(get_weather(a))\nprint(send_email(b))", logs("17\nsent\n"), ["get_weather: 17", "send_email: sent"]],
    ["print(get_weather(a), send_email(b))", logs("17 sent\n"), ["python_interpreter: 17 sent"]],
    [
      "print(get_weather(a))\nsend_email(b)",
      `Observation:\nExecution logs:\n17\n\n${raised("send_email(b)", "OSError: down")}`,
      ["get_weather: 17", "send_email raised: OSError: down"],
    ],
    ["r = get_weather(a)\nprint(s)", raised("print(s)", "NameError: s"), ["python_interpreter raised: NameError: s"]],
  ])("%j gets its results", (code, log, results) => {
    expect(resultsOf([CODE_PROMPT, user("New task:\nGo."), assistant(`<code>${code}</code>`), user(log)])).toEqual(
      results,
    );
  });
});

it("reads smolagents' log of native calls, which leaves out a call that raised", () => {
  const raised =
    "Error:\nError executing tool 'search' with arguments {'q': 'a'}: OSError: down\nNow let's retry: take care!\n";
  const called = assistant(
    "Calling tools:\n[{'id': 'c1', 'type': 'function', 'function': {'name': 'get_weather', 'arguments': {'city': 'Oslo'}}}]",
  );
  const turns = [system("Use tools."), user(`New task:\nGo.\n${raised}`), called, user(`Observation:\n17\n${raised}`)];
  const failure = "search raised: Error executing tool 'search' with arguments {'q': 'a'}: OSError: down";
  expect(resultsOf(turns, { tools: [tool("search")] })).toEqual([failure, "get_weather: 17", failure]);
});

it("keeps a request going through a framework's reminders, and starts one when the user speaks", () => {
  const users = (turns: Turn[]) => liftRequest(requestOf(turns)).turns.filter(({ role }) => role === "user").length;
  const { Cline, smolagents } = TEXT_AGENTS;
  expect(users([...Cline.turns("ok"), assistant("Hm."), user("[ERROR] You did not use a tool.")])).toBe(1);
  expect(
    users([...Cline.turns("ok"), assistant(Cline.answer("Mild.")), user("[attempt_completion] Result: And Rome?")]),
  ).toBe(2);
  expect(users([...smolagents.turns("ok").slice(0, -1), user("Stop. What about Rome?")])).toBe(2);
  expect(users([...smolagents.turns("ok"), assistant("Hm.</code>"), user("Error:\nError in code parsing")])).toBe(1);
  expect(
    users([
      ...smolagents.turns("ok"),
      assistant(smolagents.answer("Mild.")),
      user("Observation:\nMild.\nNew task:\nRome?"),
    ]),
  ).toBe(2);
});

it("replaces each of several results in one message, whatever its parts", () => {
  const { turns } = TEXT_AGENTS.Hermes;
  const [prompt, question, call] = turns("").map(({ text }) => text);
  const content = [" Here:", "<tool_response>é</tool_response>\n<tool_response></tool_response>"].map((text) => ({
    type: "text",
    text,
  }));
  const messages = [
    ["system", prompt],
    ["user", question],
    ["assistant", call + call],
    ["user", content],
  ];
  const body = { messages: messages.map(([role, content]) => ({ role, content })) };
  const lifted = liftRequest(chat.readRequest(body, "") as ModelRequest, body);
  const edits = lifted.turns.flatMap((turn, at) =>
    turn.role === "tool" ? replaceResult(chat, body, turn, `"${at}"`) : [],
  );
  const changed = JSON.parse(splice(Buffer.from(JSON.stringify(body)), edits).toString());
  expect(changed.messages[3].content[1].text).toBe(
    '<tool_response>"3"</tool_response>\n<tool_response>"4"</tool_response>',
  );
});

it.each(Object.entries(TEXT_AGENTS))("reads back the call that it writes for %s", (_name, agent) => {
  const request = liftRequest(requestOf(agent.turns("ok")));
  const call = { name: "send_email", arguments: JSON.stringify({ to: "a@example.com", body: 'Say "null"\n(now)' }) };
  const written = inProtocol(request, { ...blankReply(), calls: [call] });
  expect(written.calls).toEqual([]);
  expect(liftReply(request, written).calls).toMatchObject([call]);
});

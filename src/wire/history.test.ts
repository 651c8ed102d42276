import { expect, it } from "vitest";
import { blankReply } from "../core/exchange.ts";
import { DIALECTS } from "./dialects.ts";
import { History } from "./history.ts";

const read = (body) => DIALECTS["openai-responses"].readRequest(body, "");
const page = (turn: number) => `${turn} `.padEnd(5000, "x");

function call(history: History, body: object, id: string) {
  const request = history.join(read(body));
  history.keep(request, { ...blankReply(), text: `Answer ${id}`, ids: [id] });
  return request;
}

function chain(history: History, length: number) {
  for (let turn = 0; turn < length; turn++)
    call(history, { input: page(turn), previous_response_id: turn ? `r${turn - 1}` : undefined }, `r${turn}`);
  return call(history, { input: "Last", previous_response_id: `r${length - 1}` }, "last");
}

// One copy of 50 pages takes 0.5 MB, and a copy for each call 13 MB.
const ROOM = 1e6;

it("keeps each turn of a chain once", () => {
  expect(chain(new History(ROOM), 50)).toMatchObject({ hiddenHistory: false, turns: { length: 101 } });
});

it("keeps once a history that is sent whole each time", () => {
  const history = new History(ROOM);
  const input = [];
  for (let turn = 0; turn < 50; turn++) {
    input.push({ role: "user", content: page(turn) });
    call(history, { input }, `r${turn}`);
    input.push({ role: "assistant", content: `Answer r${turn}` });
  }
  for (const turn of [0, 25, 49]) {
    const request = history.join(read({ input: "And?", previous_response_id: `r${turn}` }));
    expect(request).toMatchObject({ hiddenHistory: false, turns: { length: 2 * turn + 3 } });
  }
});

it("takes a history that the client edited as it was sent", () => {
  const history = new History();
  call(history, { input: "One" }, "a");
  const input = ["Other", "Answer a", "Two"].map((content, at) => ({ role: at === 1 ? "assistant" : "user", content }));
  call(history, { input }, "b");
  expect(history.join(read({ previous_response_id: "b" })).turns[0].text).toBe("Other");
});

it("says that it knows only a part of a chain that outgrew its bound", () => {
  const { hiddenHistory, turns } = chain(new History(ROOM / 10), 50);
  expect(hiddenHistory).toBe(true);
  expect(turns.length).toBeLessThan(20);
});

it("keeps branches apart, and ends at a server that repeats its ids", () => {
  const history = new History();
  call(history, { input: "Root" }, "a");
  call(history, { input: "Left", previous_response_id: "a" }, "b");
  expect(call(history, { input: "Right", previous_response_id: "a" }, "a").turns).toHaveLength(3);
  expect(call(history, { input: "Again", previous_response_id: "a" }, "a").hiddenHistory).toBe(true);
});

it.each([
  [{ input: [{ type: "item_reference", id: "rs_1" }] }, false],
  [{ input: [{ id: "msg_1" }] }, true],
  [{ previous_response_id: "a" }, false],
  [{ previous_response_id: "a", prompt: { id: "pmpt_1" } }, true],
  [{ previous_response_id: "a", input: [{ type: "function_call_output", call_id: "unseen", output: "1" }] }, true],
  [{ conversation: "unseen" }, true],
])("knows whether %j hides anything", (body, isHidden) => {
  const history = new History();
  call(history, { input: "One" }, "a");
  expect(history.join(read(body)).hiddenHistory).toBe(isHidden);
});

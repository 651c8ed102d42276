import fc from "fast-check";
import { expect, test } from "vitest";
import { blankReply } from "../../src/core/exchange.ts";
import { parseJson } from "../../src/core/json.ts";
import { DIALECTS } from "../../src/wire/dialects.ts";
import { joinFrames } from "../../src/wire/frames.ts";
import { CASES } from "../support/cases.ts";
import { cutsOf } from "../support/chunks.ts";
import { afterTool, isBinary, STREAMS, WAYS, WEATHER, written } from "../support/traffic.ts";
import { fuzz, pass, reshaping } from "./support.ts";

const word = fc.oneof(
  fc.string({ unit: "grapheme", maxLength: 6 }),
  fc.constantFrom("\n\n", "\r\n", "data: ", "[DONE]", '"}', "\\", "\u2028", "<", "```", "{", "event: ping"),
);
const answer = fc.array(word, { maxLength: 8 }).map((words) => ["Mild today. ", ...words, " That is all."]);
const call = word.map((city) => ({ name: WEATHER.name, arguments: JSON.stringify({ city }) }));
const LAYOUTS = {
  plain: joinFrames,
  crlf: (frames) => frames.join("").replace(/\r?\n/g, "\r\n"),
  "with pings": (frames, api) => frames.join(api === "ollama-chat" ? "\n" : ": ping\n\n"),
  unfinished: (frames) => frames.join("").trimEnd(),
  array: (frames) => `[${frames.map((frame) => frame.slice("data:".length)).join(",")}]`,
};

test.each(STREAMS)("a healthy $api stream is assembled, and passes unaltered, however it is cut", ({ api }) => {
  const layouts = isBinary({ api, stream: true })
    ? ["plain"]
    : Object.keys(LAYOUTS).filter((name) => name !== "array" || api === "gemini");
  const streams = fc
    .tuple(answer, fc.array(call, { maxLength: 2 }), fc.constantFrom(...layouts))
    .chain(([pieces, made, layout]) => {
      const calls = made.map((each, index) => ({ ...each, id: `call_${index}` }));
      const reply = { ...blankReply(), text: pieces.join(""), calls };
      const bytes = Buffer.from(LAYOUTS[layout](DIALECTS[api].writeStream(reply, "small", pieces), api));
      return fc.tuple(fc.constant({ text: reply.text, calls: made }), fc.constant(layout), cutsOf(bytes));
    });
  const property = fc.asyncProperty(streams, async ([reply, layout, chunks]) => {
    const { path, body } = written({ api, stream: true }, { tools: [WEATHER] });
    const { bytes, record } = await pass({ path: layout === "array" ? path.split("?")[0] : path, body }, chunks);
    expect(bytes.toString("latin1")).toBe(Buffer.concat(chunks).toString("latin1"));
    expect(record).toMatchObject({ outcome: "answered", exchange: { reply } });
  });
  return fuzz(property, 30);
});

const junk = fc.constantFrom("", "\n", "\n\n", "\r", "data: ", '"', "{", "}", "\\", "\xff", "\0", "data: [DONE]\n\n");
const cuts = fc.array(fc.tuple(fc.nat(), fc.nat(40), junk), { maxLength: 2 });

test("a damaged reply arrives as it was sent, gets a notice or ends in an error, however it is cut", () => {
  const replies = fc
    .tuple(fc.nat(CASES.length - 1), reshaping(20_000), fc.nat(), cuts)
    .chain(([index, reshape, chosen, damage]) => {
      const { stream, response } = CASES[index];
      const parts = (stream ?? JSON.stringify(response)).split(/(\{.*\})/);
      const at = 1 + 2 * (chosen % Math.max(1, parts.length >> 1));
      if (parseJson(parts[at] ?? "")) parts[at] = reshape(parts[at]);
      let text = Buffer.from(parts.join("")).toString("latin1");
      for (const [place, removed, added] of damage) {
        const start = place % (text.length + 1);
        text = text.slice(0, start) + added + text.slice(start + removed);
      }
      const bytes = Buffer.from(text, "latin1");
      return fc.tuple(fc.constant(index), bytes.length > 20_000 ? fc.constant([bytes]) : cutsOf(bytes));
    });
  const property = fc.asyncProperty(replies, async ([index, chunks]) => {
    const { api, request, stream } = CASES[index];
    const sending = { path: written({ api, stream: stream !== undefined }).path, body: JSON.stringify(request) };
    const whole = Buffer.concat(chunks);
    const [cut, uncut] = await Promise.all([pass(sending, chunks), pass(sending, [whole])]);
    expect(cut.record.refusal).toBe(uncut.record.refusal);
    if (cut.record.notices) return void expect(cut.bytes.equals(uncut.bytes)).toBe(true);
    if (cut.record.outcome !== "failed") return void expect(cut.bytes.equals(whole)).toBe(true);
    const text = cut.bytes.toString("latin1");
    expect(text).toContain(`failloud: ${cut.record.refusal}:`);
    if (cut.status !== 200) return;
    const relayed = text.replace(/(?:event: [\w.]+\n)?[^\r\n]*failloud: .*/s, "");
    expect(whole.toString("latin1", 0, relayed.length)).toBe(relayed);
  });
  return fuzz(property, 300);
});

const BYSTANDER = `"kept":[9007199254740993, 1.0e+2,"\\u00e9${" ".repeat(4096)}"],`;
const REQUESTS = [
  ...CASES.map(({ api, request }) => ({ api, body: JSON.stringify(request) })),
  ...WAYS.flatMap(({ api }) =>
    Array(7).fill({ api, body: written({ api, stream: false }, afterTool("Error: connect ECONNREFUSED")).body }),
  ),
];

test("an odd request is spliced into valid JSON or left alone, and what is remembered of it stays true", async () => {
  const seen = new Set<string>();
  const property = fc.asyncProperty(
    fc.constantFrom(...REQUESTS),
    reshaping(200),
    fc.boolean(),
    async ({ api, body: original }, reshape, dateLine) => {
      const body = reshape(original).replace(/^\{(?=")/, `{${BYSTANDER}`);
      const sending = { path: written({ api, stream: false }).path, body };
      const reply = Buffer.from(JSON.stringify(DIALECTS[api].writeReply({ ...blankReply(), text: "It is 7°C." }, "")));
      const [first, again] = [await pass(sending, [reply], { dateLine }), await pass(sending, [reply], { dateLine })];
      for (const sent of first.sent) {
        const isSpliced = /\[failloud]|Today is/.test(sent);
        seen.add(isSpliced ? "spliced" : "left alone");
        if (!isSpliced) expect(sent).toBe(body);
        expect([parseJson(sent) !== undefined, sent.includes(BYSTANDER)]).toEqual([true, body.includes(BYSTANDER)]);
      }
      expect([again.sent, again.record.findings]).toEqual([first.sent, first.record.findings]);
    },
  );
  await fuzz(property, 300);
  // Refusing every request would keep the property too.
  expect(seen).toEqual(new Set(["spliced", "left alone"]));
});
